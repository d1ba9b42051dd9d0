#include "variants/fit/fit.h"

#include <inttypes.h>

fits fits_with(const fits *created, const gt_operand *operands) {
    fits f = *created;
    f.series = operands[FIT_SERIES].data[GT_VALUES];
    f.numbers = operands[FIT_FITS].data[GT_VALUES];
    f.integers = operands[FIT_INFO].data[GT_VALUES];
    return f;
}

fits fits_of(const gt_case *spec, const gt_operand *operands) {
    const int64_t *shape = operands[FIT_SERIES].shape;
    const fits f = {
        .rows = (int)shape[1],
        .columns = (int)shape[0],
        .length = (int)(gt_case_is(spec, "window", "all") ? shape[1] : gt_case_int(spec, "window")),
        .step = (int)gt_case_int(spec, "step"),
        .count = operands[FIT_FITS].shape[0] * operands[FIT_FITS].shape[1]};
    return fits_with(&f, operands);
}

bool fit_allows(const gt_candidate *candidate) {
    if (gt_candidate_is(candidate, "optimiser", "bfgs"))
        return !gt_candidate_is(candidate, "gradient", "none");
    return gt_candidate_is(candidate, "gradient",
                           gt_candidate_is(candidate, "optimiser", "newton") ? "analytic" : "none");
}

gt_status fit_check_shapes(const gt_case *spec, const gt_operand *operands, int64_t across,
                           int numbers, gt_error *error) {
    const fits f = fits_of(spec, operands);
    const int64_t *shape = operands[FIT_FITS].shape;
    if (f.length < 1 || f.length + (shape[0] - 1) * f.step > f.rows)
        return GT_FAIL(error, GT_INVALID, "%" PRId64 " windows of %d do not fit in %d rows",
                       shape[0], f.length, f.rows);
    if (!has_own_loss(spec) && f.length < SHORTEST_GARCH_WINDOW)
        return GT_FAIL(error, GT_INVALID, "a window has %d rows, and GARCH needs at least %d",
                       f.length, SHORTEST_GARCH_WINDOW);
    if (shape[1] == across && shape[2] == numbers) return GT_OK;
    return GT_FAIL(error, GT_INVALID,
                   "for this loss and series, fits is (windows, %" PRId64 ", %d), not (%" PRId64
                   ", %" PRId64 ", %" PRId64 ")",
                   across, numbers, shape[0], shape[1], shape[2]);
}

gt_status fit_create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    fits *out = gt_plan_state(plan);
    if (has_own_loss(gt_plan_case(plan)))
        return GT_FAIL(error, GT_DECLINED, "it is for the built-in loss");
    *out = fits_of(gt_plan_case(plan), operands);
    GT_TRY(fit_check_shapes(gt_plan_case(plan), operands, out->columns, FIT_NUMBERS, error));
    out->method = param_is(plan, "optimiser", "newton")    ? NEWTON
                  : param_is(plan, "gradient", "analytic") ? BFGS
                  : param_is(plan, "optimiser", "bfgs")    ? BFGS_BY_DIFFERENCES
                                                           : NELDER_MEAD;
    if (!gt_case_is(gt_plan_case(plan), "cross", "market")) return GT_OK;
    return gt_plan_alloc(plan, memory_beside(operands), (size_t)out->rows * sizeof(double),
                         &out->market, error);
}

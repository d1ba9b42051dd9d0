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
        .count = operands[FIT_FITS].shape[0] * shape[0]};
    return fits_with(&f, operands);
}

bool fit_allows(const gt_candidate *candidate) {
    if (gt_candidate_is(candidate, "optimiser", "bfgs"))
        return !gt_candidate_is(candidate, "gradient", "none");
    return gt_candidate_is(candidate, "gradient",
                           gt_candidate_is(candidate, "optimiser", "newton") ? "analytic" : "none");
}

gt_status fit_create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    static const int derivatives[] = {
        [NEWTON] = 2, [BFGS] = 1, [BFGS_BY_DIFFERENCES] = 0, [NELDER_MEAD] = 0};
    fits *out = gt_plan_state(plan);
    *out = fits_of(gt_plan_case(plan), operands);
    if (out->length < 1 || out->length + (operands[FIT_FITS].shape[0] - 1) * out->step > out->rows)
        return GT_FAIL(error, GT_INVALID, "%" PRId64 " windows of %d do not fit in %d rows",
                       operands[FIT_FITS].shape[0], out->length, out->rows);
    out->method = param_is(plan, "optimiser", "newton")    ? NEWTON
                  : param_is(plan, "gradient", "analytic") ? BFGS
                  : param_is(plan, "optimiser", "bfgs")    ? BFGS_BY_DIFFERENCES
                                                           : NELDER_MEAD;
    if (derivatives[out->method] > LOSS_DERIVATIVES)
        return GT_FAIL(error, GT_DECLINED, "the loss does not give the derivatives that it needs");
    if (!gt_case_is(gt_plan_case(plan), "cross", "market")) return GT_OK;
    return gt_plan_alloc(plan, memory_beside(operands), (size_t)out->rows * sizeof(double),
                         &out->market, error);
}

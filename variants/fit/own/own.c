#include "variants/fit/own/own.h"

#include <inttypes.h>

own_fits own_fits_with(const own_fits *created, const gt_operand *operands) {
    own_fits f = *created;
    f.series = operands[FIT_SERIES].data[GT_VALUES];
    f.numbers = operands[FIT_FITS].data[GT_VALUES];
    f.integers = operands[FIT_INFO].data[GT_VALUES];
    return f;
}

own_fits own_fits_of(const gt_case *spec, const gt_operand *operands) {
    const fits f = fits_of(spec, operands);
    return own_fits_with(&(own_fits){.rows = f.rows,
                                     .columns = f.columns,
                                     .length = f.length,
                                     .step = f.step,
                                     .count = f.count,
                                     .method = NEWTON},
                         operands);
}

gt_status own_fits_across(const own_loss *loss, int64_t columns, int64_t *out, gt_error *error) {
    const int expected = loss->plain->columns;
    *out = expected == OWN_ONE_AT_A_TIME ? columns : 1;
    if (expected <= 0 || expected == columns) return GT_OK;
    return GT_FAIL(error, GT_INVALID, "the loss says COLUMNS(%d), and the series has %" PRId64,
                   expected, columns);
}

static gt_status release(void *loss, gt_error *error) {
    (void)error;
    own_loss_close(loss);
    return GT_OK;
}

gt_status own_create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const gt_case *spec = gt_plan_case(plan);
    own_plan *own = gt_plan_state(plan);
    int64_t across = 0;
    if (!has_own_loss(spec)) return GT_FAIL(error, GT_DECLINED, "it is for a loss in a file");
    GT_TRY(gt_plan_own(plan, &own->loss, release, error));
    GT_TRY(own_loss_open(gt_case_text(spec, "loss"), &own->loss, error));
    GT_TRY(own_fits_across(&own->loss, operands[FIT_SERIES].shape[0], &across, error));
    GT_TRY(fit_check_shapes(spec, operands, across, own_loss_numbers(&own->loss), error));
    own->fits = own_fits_of(spec, operands);
    own->fits.method = param_is(plan, "optimiser", "newton") ? NEWTON : BFGS;
    return GT_OK;
}

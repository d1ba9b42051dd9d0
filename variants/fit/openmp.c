/* Each core takes whole fits. */
#include "variants/fit/fit.h"

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    (void)error;
    const fits f = fits_with(gt_plan_state(plan), operands);
    for (int row = 0; row < f.rows && f.market; row++) f.market[row] = market_in_row(&f, row);
#pragma omp parallel for schedule(dynamic) if (f.count > 1)
    for (int64_t fit = 0; fit < f.count; fit++) {
        const window w = window_of_fit((Alone){0}, &f, fit);
        search_through((Alone){0}, f.method, &w, f.numbers + fit * FIT_NUMBERS,
                       f.integers + fit * FIT_INTEGERS);
    }
    return GT_OK;
}

const gt_variant fit_openmp = {
    BUILT_IN_VARIANT,
    .name = "openmp",
    .description = "whole fits on the CPU, with OpenMP",
    .kind = GT_CPU,
    .flags = GT_BLOCKS_HOST,
    .params = PARAMS(OPTIMISER_PARAMS),
    .allows = fit_allows,
    .state_size = sizeof(fits),
    .create = fit_create,
    .run = run,
};

/* Each core takes whole fits of a user's loss. */
#include "variants/fit/own/own.h"

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    (void)error;
    const own_plan *own = gt_plan_state(plan);
    const own_fits f = own_fits_with(&own->fits, operands);
    const int numbers = own_loss_numbers(&own->loss);
#pragma omp parallel for schedule(dynamic) if (f.count > 1)
    for (long fit = 0; fit < f.count; fit++)
        own->loss.host->fit(&f, fit, f.numbers + fit * numbers, f.integers + fit * FIT_INTEGERS);
    return GT_OK;
}

const gt_variant fit_own_openmp = {
    BUILT_IN_VARIANT,
    .name = "own-openmp",
    .description = "a loss in a file, on the CPU with OpenMP",
    .kind = GT_CPU,
    .flags = GT_BLOCKS_HOST,
    .params = OWN_PARAMS,
    .state_size = sizeof(own_plan),
    .create = own_create,
    .run = run,
};

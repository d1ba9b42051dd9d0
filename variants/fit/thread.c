/* A thread for each fit. A few thousand fits are too few threads to fill a GPU, each is a serial
 * chain through its window, and a warp waits for the slowest of its 32. */
#include "kernels/fit/objective.h"
#include "kernels/fit/resident.h"
#include "variants/fit/fit.h"

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const fits f = fits_with(gt_plan_state(plan), operands);
    GT_TRY_CUDA(market_launch(f, gt_plan_stream(plan)), error);
    GT_TRY_CUDA(thread_fits_launch(f, gt_plan_stream(plan)), error);
    return GT_OK;
}

const gt_variant fit_thread = {
    BUILT_IN_VARIANT,     .name = "thread",           .description = "a GPU thread for each fit",
    .kind = GT_CUSTOM,    .flags = GT_CAPTURABLE,     .params = PARAMS(OPTIMISER_PARAMS),
    .allows = fit_allows, .state_size = sizeof(fits), .create = fit_create,
    .run = run,
};

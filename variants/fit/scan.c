/* A warp or a block for each fit, with the window in shared memory and the recursion as a scan. A
 * block is for few fits or long windows, where warps would leave the device idle. */
#include "kernels/fit/objective.h"
#include "kernels/fit/resident.h"
#include "variants/common/device.h"
#include "variants/fit/fit.h"

typedef struct state {
    fits fits;
    team_layout layout;
} state;

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    team_layout *layout = &s->layout;
    GT_TRY(fit_create(plan, operands, error));
    GT_TRY(device_fits(team_fits_lay_out(s->fits, param_is(plan, "team", "block"), layout), error));
    GT_TRY(device_alloc(plan, sizeof *layout->counters, &layout->counters, error));
    return device_alloc(plan, (size_t)layout->most_divided * sizeof *layout->divided,
                        &layout->divided, error);
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const state *s = gt_plan_state(plan);
    const fits f = fits_with(&s->fits, operands);
    GT_TRY_CUDA(market_launch(f, gt_plan_stream(plan)), error);
    GT_TRY_CUDA(team_fits_launch(f, s->layout, gt_plan_stream(plan)), error);
    return GT_OK;
}

const gt_variant fit_scan = {
    BUILT_IN_VARIANT,
    .name = "scan",
    .description = "a warp or block for each fit, with the recursion as a parallel scan",
    .kind = GT_CUSTOM,
    .flags = GT_CAPTURABLE,
    .params =
        PARAMS(OPTIMISER_PARAMS, {"team", "the threads that share a fit", NAMES("warp", "block")}),
    .allows = fit_allows,
    .state_size = sizeof(state),
    .create = create,
    .run = run,
};

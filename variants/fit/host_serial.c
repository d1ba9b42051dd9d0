/* The usual advice: the optimiser stays on the host, and only the loss moves to the GPU. Each
 * evaluation is a launch and a wait, which cost more than the loss does on one core. */
#include "variants/fit/remote.h"

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return remote_create(plan, operands, 1, error);
}

const gt_variant fit_host_serial = {
    BUILT_IN_VARIANT,
    .name = "host-serial",
    .description = "a host optimiser that calls the loss on the GPU, one fit at a time",
    .kind = GT_NAIVE,
    .flags = GT_BLOCKS_HOST,
    .params = PARAMS(OPTIMISER_PARAMS),
    .allows = fit_allows,
    .state_size = sizeof(remote),
    .create = create,
    .run = remote_run,
};

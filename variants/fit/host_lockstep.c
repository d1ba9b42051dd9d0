/* Host optimisers in lockstep: one launch answers the questions of all the fits that are not yet
 * done. There are as many round trips as the slowest fit has evaluations. */
#include "variants/fit/remote.h"

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return remote_create(plan, operands, 1 << 16, error);
}

const gt_variant fit_host_lockstep = {
    BUILT_IN_VARIANT,
    .name = "host-lockstep",
    .description = "host optimisers in lockstep, with every fit's loss in one launch",
    .kind = GT_CUSTOM,
    .flags = GT_BLOCKS_HOST,
    .params = PARAMS(OPTIMISER_PARAMS),
    .allows = fit_allows,
    .state_size = sizeof(remote),
    .create = create,
    .run = remote_run,
};

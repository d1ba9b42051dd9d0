/* Host optimisers in lockstep: one launch answers the questions of all the fits that are not yet
 * done. There are as many round trips as the slowest fit has evaluations. */
#include "variants/fit/remote.h"

const gt_variant fit_host_lockstep = {
    BUILT_IN_VARIANT,
    .name = "host-lockstep",
    .description = "host optimisers in lockstep, with every fit's loss in one launch",
    .kind = GT_CUSTOM,
    REMOTE_STEPS(1 << 16),
};

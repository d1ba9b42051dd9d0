/* The usual advice: the optimiser stays on the host, and only the loss moves to the GPU. Each
 * evaluation is a launch and a wait, which cost more than the loss does on one core. */
#include "variants/fit/remote.h"

const gt_variant fit_host_serial = {
    BUILT_IN_VARIANT,
    .name = "host-serial",
    .description = "a host optimiser that calls the loss on the GPU, one fit at a time",
    .kind = GT_NAIVE,
    REMOTE_STEPS(1),
};

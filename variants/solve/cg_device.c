/* Our CG: the whole solve is one kernel, with two barriers an iteration. */
#include "variants/solve/engine/resident.h"

const gt_variant solve_cg_device = {
    BUILT_IN_VARIANT,
    .name = "cg-device",
    .description = "our conjugate gradients, as one kernel",
    .kind = GT_CUSTOM,
    RESIDENT_SOLVER(METHOD_CG),
};

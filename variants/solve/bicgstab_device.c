/* Our BiCGSTAB: the whole solve is one kernel, with five barriers an iteration. */
#include "variants/solve/engine/resident.h"

const gt_variant solve_bicgstab_device = {
    BUILT_IN_VARIANT,
    .name = "bicgstab-device",
    .description = "our BiCGSTAB, as one kernel",
    .kind = GT_CUSTOM,
    RESIDENT_SOLVER(METHOD_BICGSTAB),
};

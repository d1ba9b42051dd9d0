/* Our BiCGSTAB: the whole solve is one kernel, with five barriers an iteration. */
#include "variants/solve/engine/resident.h"

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return resident_create(plan, operands, METHOD_BICGSTAB, error);
}

const gt_variant solve_bicgstab_device = {
    BUILT_IN_VARIANT,
    .name = "bicgstab-device",
    .description = "our BiCGSTAB, as one kernel",
    .kind = GT_CUSTOM,
    RESIDENT_STEPS,
};

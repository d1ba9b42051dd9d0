/* Our CG: the whole solve is one kernel, with two barriers an iteration. */
#include "variants/solve/engine/resident.h"

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return resident_create(plan, operands, METHOD_CG, error);
}

const gt_variant solve_cg_device = {
    BUILT_IN_VARIANT,  .name = "cg-device", .description = "our conjugate gradients, as one kernel",
    .kind = GT_CUSTOM, RESIDENT_STEPS,
};

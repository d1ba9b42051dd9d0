/* Scaling and squaring in double-double. It is slow, and is the last resort where rounding in FP64
 * would miss the tolerance. */
#include "variants/expm/precise/variant.h"

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    if (operands[EXPM_A].shape[0] > LARGEST_SQUARED_N)
        return GT_FAIL(error, GT_DECLINED, "double-double is for n up to %d", LARGEST_SQUARED_N);
    return precise_create(plan, &operands[EXPM_A], 0, error);
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return precise_run(plan, &operands[EXPM_A], &operands[EXPM_P], &operands[EXPM_INFO], error);
}

const gt_variant expm_precise_cpu = {
    BUILT_IN_VARIANT,
    .name = "precise-cpu",
    .description = "scaling and squaring in double-double, where FP64 cannot meet the tolerance",
    .kind = GT_CPU,
    .flags = GT_BLOCKS_HOST,
    .state_size = sizeof(precise_state),
    .create = create,
    .run = run,
};

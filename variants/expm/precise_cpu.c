/* Scaling and squaring in double-double. It is slow, and is the last resort where rounding in FP64
 * would miss the tolerance. */
#include "variants/expm/precise/team.h"
#include "variants/expm/stack.h"

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    if (member_rows(operands) > LARGEST_SQUARED_N)
        return GT_FAIL(error, GT_DECLINED, "double-double is for n up to %d", LARGEST_SQUARED_N);
    return precise_team_create(plan, operands, gt_plan_state(plan), error);
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return precise_team_run(gt_plan_state(plan), operands, NULL, error);
}

const gt_variant expm_precise_cpu = {
    BUILT_IN_VARIANT,
    .name = "precise-cpu",
    .description = "scaling and squaring in double-double, where FP64 cannot meet the tolerance",
    .kind = GT_CPU,
    .flags = GT_BLOCKS_HOST | GT_TAKES_STACKS,
    .state_size = sizeof(precise_team),
    .create = create,
    .run = run,
};

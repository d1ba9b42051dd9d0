/* Time steps or a dense exponential, in double-double. It is the last resort where rounding in FP64
 * would miss the tolerance, and often the quickest for a stiff matrix. */
#include "variants/expm/precise/variant.h"
#include "variants/expmv/expmv.h"

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return precise_create(plan, &operands[EXPMV_A], 1, gt_plan_state(plan), error);
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const precise_state *s = gt_plan_state(plan);
    const gt_operand *v = &operands[EXPMV_V];
    for (int64_t i = 0; i < v->shape[0]; i++)
        s->x[i] = gt_real_at(v->data[GT_VALUES], v->dtype == GT_F32, i);
    return precise_run(plan, gt_plan_state(plan), &operands[EXPMV_A], &operands[EXPMV_Y],
                       &operands[EXPMV_INFO], error);
}

const gt_variant expmv_precise_cpu = {
    BUILT_IN_VARIANT,
    .name = "precise-cpu",
    .description = "Chebyshev or Taylor steps, or squaring, in double-double, for a large norm",
    .kind = GT_CPU,
    .flags = GT_BLOCKS_HOST,
    .state_size = sizeof(precise_state),
    .create = create,
    .run = run,
};

/* cuSOLVER on each matrix in turn: what people write first. One small matrix cannot fill a GPU. */
#include "kernels/dense/elements.h"
#include "variants/common/cusolver.h"
#include "variants/inverse/statuses.h"

typedef struct state {
    cusolver_lu lu;
    void *factors;
    device_rescue rescue;
} state;

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    const batch shape = batch_of(operands);
    GT_TRY(device_alloc(plan, matrix_bytes(shape), &s->factors, error));
    GT_TRY(rescue_create(plan, operands, false, &s->rescue, error));
    return cusolver_lu_open(plan, shape.dtype, shape.n, s->factors, &s->lu, error);
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const state *s = gt_plan_state(plan);
    const batch shape = batch_of(operands);
    GT_TRY_CUDA(identities_launch(dense_shape_of(shape), member(&operands[INVERSE_X], 0),
                                  gt_plan_stream(plan)),
                error);
    for (int64_t i = 0; i < shape.count; i++) {
        GT_TRY(device_copy(s->factors, member(&operands[INVERSE_A], i), matrix_bytes(shape),
                           gt_plan_stream(plan), error));
        GT_TRY(cusolver_lu_factor(&s->lu, s->factors, member(&operands[INVERSE_STATUS], i), error));
        GT_TRY(
            cusolver_lu_solve(&s->lu, s->factors, shape.n, member(&operands[INVERSE_X], i), error));
    }
    return inverse_finish(plan, &s->rescue, operands, error);
}

const gt_variant inverse_cusolver_loop = {
    BUILT_IN_VARIANT,
    .name = "cusolver-loop",
    .description = "cuSOLVER getrf and getrs on each matrix",
    .kind = GT_NAIVE,
    .state_size = sizeof(state),
    .create = create,
    .run = run,
};

/* The whole batch along the diagonal of one large dense matrix, for one cuSOLVER call. It is often
 * suggested, and its work grows with the cube of the batch. It gets the best case here: only the
 * blocks on the diagonal are solved for. */
#include "kernels/dense/diagonal.h"
#include "variants/common/cusolver.h"
#include "variants/inverse/statuses.h"

#include <inttypes.h>

enum { LARGEST_ORDER = 8192 };

typedef struct state {
    cusolver_lu lu;
    void *large, *identities;
    device_rescue rescue;
} state;

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    const batch shape = batch_of(operands);
    const int64_t order = shape.count * shape.n;
    if (order > LARGEST_ORDER)
        return GT_FAIL(error, GT_DECLINED,
                       "hopeless: a matrix of order %" PRId64
                       " takes %.2g times the arithmetic of the batch",
                       order, (double)shape.count * (double)shape.count / 3);
    GT_TRY(
        device_alloc(plan, (size_t)(order * order) * gt_dtype_size(shape.dtype), &s->large, error));
    GT_TRY(device_alloc(plan, gt_operand_bytes(operands), &s->identities, error));
    GT_TRY(rescue_create(plan, operands, false, &s->rescue, error));
    return cusolver_lu_open(plan, shape.dtype, order, s->large, &s->lu, error);
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const state *s = gt_plan_state(plan);
    const dense_shape shape = dense_shape_of(batch_of(operands));
    cudaStream_t stream = gt_plan_stream(plan);
    GT_TRY_CUDA(diagonal_spread_launch(shape, member(&operands[INVERSE_A], 0), s->large,
                                       s->identities, stream),
                error);
    GT_TRY(cusolver_lu_factor(&s->lu, s->large, NULL, error));
    GT_TRY_CUDA(
        diagonal_isolate_launch(shape, s->large, member(&operands[INVERSE_STATUS], 0), stream),
        error);
    GT_TRY(cusolver_lu_solve(&s->lu, s->large, shape.n, s->identities, error));
    GT_TRY_CUDA(
        diagonal_collect_launch(shape, s->identities, member(&operands[INVERSE_X], 0), stream),
        error);
    return inverse_finish(plan, &s->rescue, operands, error);
}

const gt_variant inverse_block_diagonal = {
    BUILT_IN_VARIANT,
    .name = "block-diagonal",
    .description = "cuSOLVER on one large matrix with the batch along its diagonal",
    .kind = GT_NAIVE,
    .state_size = sizeof(state),
    .create = create,
    .run = run,
};

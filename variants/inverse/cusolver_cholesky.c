/* cuSOLVER's batched Cholesky, then two batched triangular solves for the identity: its own batched
 * solve takes only one right-hand side. */
#include "kernels/dense/elements.h"
#include "variants/common/cublas_batch.h"
#include "variants/common/cusolver.h"
#include "variants/inverse/statuses.h"

typedef struct state {
    cublas_batch batch;
    cusolverDnHandle_t solver;
    gt_operand factors;
    device_rescue rescue;
} state;

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    GT_TRY(inverse_needs_hpd(plan, error));
    GT_TRY(cublas_batch_open(plan, batch_of(operands), &s->batch, error));
    GT_TRY(cusolver_open(plan, &s->solver, error));
    GT_TRY(rescue_create(plan, operands, true, &s->rescue, error));
    return cublas_batch_alloc(plan, &s->batch, &operands[INVERSE_A], &s->factors, error);
}

static gt_status divide(cublasHandle_t handle, batch shape, cublasOperation_t form, void *factors,
                        void *matrices, gt_error *error) {
    const int n = shape.n, count = (int)shape.count;
    const void *one = cublas_type_of(shape.dtype)->one;
    return CUBLAS_FOR_DTYPE(shape.dtype, trsmBatched, error, handle, CUBLAS_SIDE_LEFT,
                            CUBLAS_FILL_MODE_LOWER, form, CUBLAS_DIAG_NON_UNIT, n, n, one, factors,
                            n, matrices, n, count);
}

static gt_status run_chunk(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const state *s = gt_plan_state(plan);
    const batch shape = batch_of(operands);
    void **factors = s->batch.pointers, **inverses = factors + shape.count;
    GT_TRY(device_copy(member(&s->factors, 0), member(operands, 0), gt_operand_bytes(operands),
                       s->batch.stream, error));
    GT_TRY(cublas_batch_point(&s->batch, shape.count,
                              (const gt_operand *[]){&s->factors, &operands[INVERSE_X], NULL},
                              error));
    GT_TRY_CUDA(
        identities_launch(dense_shape_of(shape), member(&operands[INVERSE_X], 0), s->batch.stream),
        error);
    GT_TRY(CALL_FOR_DTYPE(shape.dtype, cusolver_status, cusolverDn, potrfBatched, error, s->solver,
                          CUBLAS_FILL_MODE_LOWER, shape.n, (void *)factors, shape.n,
                          member(&operands[INVERSE_STATUS], 0), (int)shape.count));
    GT_TRY(divide(s->batch.handle, shape, CUBLAS_OP_N, factors, inverses, error));
    GT_TRY(divide(s->batch.handle, shape, CUBLAS_OP_C, factors, inverses, error));
    return inverse_finish(plan, &s->rescue, operands, error);
}

const gt_variant inverse_cusolver_cholesky = {
    BUILT_IN_VARIANT,
    .name = "cusolver-cholesky",
    .description = "cuSOLVER potrfBatched, then cuBLAS trsmBatched twice",
    .kind = GT_VENDOR,
    .state_size = sizeof(state),
    .create = create,
    RUN_IN_CHUNKS(run_chunk),
};

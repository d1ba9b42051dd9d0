/* Batched calls that follow the formula to the letter, inverse and all. It is here to show what
 * that costs. Multiplying by an inverse is less accurate than solving, so at a tiny n a few members
 * of a large batch can miss the tolerance. */
#include "variants/chain/library.h"

typedef struct state {
    library_chain chain;
    gt_operand inverses, applied;
} state;

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    GT_TRY(library_chain_create(plan, operands, error));
    GT_TRY(cublas_batch_alloc(plan, &s->chain.batch, &operands[CHAIN_A], &s->inverses, error));
    return cublas_batch_alloc(plan, &s->chain.batch, &operands[CHAIN_Y], &s->applied, error);
}

static gt_status run_chunk(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const state *s = gt_plan_state(plan);
    const cublas_batch *b = &s->chain.batch;
    const batch shape = batch_of(operands);
    const cublas_type *type = cublas_type_of(shape.dtype);
    const int n = shape.n, size = n * n;
    GT_TRY(library_chain_factor(&s->chain, operands, &s->inverses, error));
    GT_TRY(cublas_batch_invert(b, shape, b->pointers, b->pointers + shape.count,
                               member(&operands[CHAIN_STATUS], 0), error));
    TRY_CUBLAS(cublasGemmStridedBatchedEx(b->handle, CUBLAS_OP_N, CUBLAS_OP_N, n, 1, n, type->one,
                                          member(&s->inverses, 0), type->data, n, size,
                                          member(&s->chain.w, 0), type->data, n, n, type->zero,
                                          member(&s->applied, 0), type->data, n, n,
                                          (int)shape.count, type->compute, CUBLAS_GEMM_DEFAULT),
               error);
    return library_chain_end(&s->chain, operands, &s->applied, true, error);
}

const gt_variant chain_cublas_inverse = {
    BUILT_IN_VARIANT,
    .name = "cublas-inverse",
    .description = "cuBLAS batched gemm, getrf, getri and a product with the vector",
    .kind = GT_VENDOR,
    .flags = GT_CAPTURABLE | GT_TAKES_SLICES | GT_HEURISTIC,
    .state_size = sizeof(state),
    .create = create,
    RUN_IN_CHUNKS(run_chunk),
};

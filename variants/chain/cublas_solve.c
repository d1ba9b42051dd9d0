/* Batched calls, with a solve where the formula has an inverse: a third of the inverse's
 * arithmetic. It takes every case, so it is the safe default. */
#include "variants/chain/library.h"

static gt_status run_chunk(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const library_chain *s = gt_plan_state(plan);
    const batch shape = batch_of(operands);
    GT_TRY(library_chain_factor(s, operands, &s->w, error));
    GT_TRY(cublas_batch_solve(&s->batch, shape, s->batch.pointers, 1,
                              s->batch.pointers + shape.count, error));
    return library_chain_end(s, operands, &s->w, true, error);
}

const gt_variant chain_cublas_solve = {
    BUILT_IN_VARIANT,
    .name = "cublas-solve",
    .description = "cuBLAS batched gemm, getrf and getrs",
    .kind = GT_VENDOR,
    .flags = GT_CAPTURABLE | GT_TAKES_SLICES,
    .state_size = sizeof(library_chain),
    .create = library_chain_create,
    RUN_IN_CHUNKS(run_chunk),
};

/* Four library calls for each member: a product, a factorisation, a solve and a dot product.
 * It is what people write first, and the GPU idles through most of it. */
#include "variants/chain/library.h"
#include "variants/common/cublas_product.h"
#include "variants/common/cusolver.h"

typedef struct state {
    library_chain chain;
    cusolver_lu lu;
    cublasHandle_t dots; /* leaves its results on the device */
} state;

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    GT_TRY(library_chain_create(plan, operands, error));
    GT_TRY(cublas_open(plan, gt_plan_stream(plan), &s->dots, error));
    TRY_CUBLAS(cublasSetPointerMode(s->dots, CUBLAS_POINTER_MODE_DEVICE), error);
    return cusolver_lu_open(plan, operands->dtype, batch_of(operands).n,
                            member(&s->chain.products, 0), &s->lu, error);
}

static gt_status run_chunk(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const state *s = gt_plan_state(plan);
    const batch shape = batch_of(operands);
    const cudaDataType type = cublas_type_of(shape.dtype)->data;
    GT_TRY(library_chain_begin(&s->chain, operands, error));
    for (int64_t i = 0; i < shape.count; i++) {
        void *product = member(&s->chain.products, i), *w = member(&s->chain.w, i);
        GT_TRY(cublas_product(s->chain.batch.handle, shape, member(&operands[CHAIN_A], i),
                              member(&operands[CHAIN_B], i), product, error));
        GT_TRY(cusolver_lu_factor(&s->lu, product, NULL, error));
        GT_TRY(cusolver_lu_solve(&s->lu, product, 1, w, error));
        TRY_CUBLAS(cublasDotEx(s->dots, shape.n, w, type, 1, member(&operands[CHAIN_X], i), type, 1,
                               member(&operands[CHAIN_Z], i), type, type),
                   error);
    }
    return library_chain_end(&s->chain, operands, &s->chain.w, false, error);
}

const gt_variant chain_library_loop = {
    BUILT_IN_VARIANT,
    .name = "library-loop",
    .description = "gemm, getrf, getrs and dot for each member",
    .kind = GT_NAIVE,
    .state_size = sizeof(state),
    .create = create,
    RUN_IN_CHUNKS(run_chunk),
};

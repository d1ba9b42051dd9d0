/* One cuBLAS call for the whole batch. It takes every case, so it is the safe default, and it wins
 * where n fills cuBLAS's large tiles. */
#include "variants/common/cublas_product.h"
#include "variants/gemm/gemm.h"

typedef struct state {
    cublasHandle_t handle;
    bool gauss;
} state;

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    s->gauss = param_is(plan, "form", "3m");
    if (s->gauss && operands[GEMM_A].dtype != GT_C64)
        return GT_FAIL(error, GT_DECLINED, "cuBLAS batches the 3m form only in c64");
    return cublas_open(plan, gt_plan_stream(plan), &s->handle, error);
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const state *s = gt_plan_state(plan);
    const batch shape = batch_of(&operands[GEMM_A]);
    void *a = member(&operands[GEMM_A], 0), *b = member(&operands[GEMM_B], 0),
         *c = member(&operands[GEMM_C], 0);
    if (!s->gauss) return cublas_products(s->handle, shape, a, b, c, error);
    const cublas_type *type = cublas_type_of(GT_C64);
    const int n = shape.n, stride = n * n;
    TRY_CUBLAS(cublasCgemm3mStridedBatched(s->handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, type->one,
                                           b, n, stride, a, n, stride, type->zero, c, n, stride,
                                           (int)shape.count),
               error);
    return GT_OK;
}

const gt_variant gemm_cublas_strided = {
    BUILT_IN_VARIANT,
    .name = "cublas-strided",
    .description = "one strided batched cuBLAS call",
    .kind = GT_VENDOR,
    .flags = GT_CAPTURABLE | GT_TAKES_SLICES,
    .params =
        PARAMS({"form", "3m makes a complex product from three real ones", NAMES("plain", "3m")}),
    .state_size = sizeof(state),
    .create = create,
    .run = run,
};

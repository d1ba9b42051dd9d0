/* One cuBLAS call over arrays of pointers. It needs a small kernel first to fill them, so it trails
 * the strided call unless cuBLAS happens to have a better kernel behind this one. */
#include "kernels/dense/pointers.h"
#include "variants/common/cublas.h"
#include "variants/gemm/gemm.h"

typedef struct state {
    cublasHandle_t handle;
    void **pointers;
} state;

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    GT_TRY(device_alloc(plan, 3 * sizeof(void *) * (size_t)batch_of(&operands[GEMM_A]).count,
                        &s->pointers, error));
    return cublas_open(plan, gt_plan_stream(plan), &s->handle, error);
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const state *s = gt_plan_state(plan);
    const batch shape = batch_of(&operands[GEMM_A]);
    const cublas_type *type = cublas_type_of(shape.dtype);
    const int n = shape.n;
    pointer_lists lists = {.count = 3};
    for (int i = GEMM_A; i <= GEMM_C; i++) {
        lists.base[i] = operands[i].data[GT_VALUES];
        lists.stride[i] = matrix_bytes(shape);
    }
    GT_TRY_CUDA(pointers_launch(lists, shape.count, s->pointers, gt_plan_stream(plan)), error);
    const void *const *a = (const void *const *)s->pointers, *const *b = a + shape.count;
    /* cuBLAS is column-major, so it computes c' = b' a'. */
    TRY_CUBLAS(cublasGemmBatchedEx(s->handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, type->one, b,
                                   type->data, n, a, type->data, n, type->zero,
                                   s->pointers + GEMM_C * shape.count, type->data, n,
                                   (int)shape.count, type->compute, CUBLAS_GEMM_DEFAULT),
               error);
    return GT_OK;
}

const gt_variant gemm_cublas_batched = {
    BUILT_IN_VARIANT,
    .name = "cublas-batched",
    .description = "one cuBLAS call over arrays of pointers",
    .kind = GT_VENDOR,
    .flags = GT_CAPTURABLE | GT_TAKES_SLICES,
    .state_size = sizeof(state),
    .create = create,
    .run = run,
};

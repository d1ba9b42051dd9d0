/* cuBLAS's own choice of kernel. It has no epilogue, so the bias is written to C beforehand, and
 * the activation is a pass afterwards. */
#include "kernels/matmul/epilogue.h"
#include "variants/matmul/vendor.h"

typedef struct state {
    matmul_product product;
    cublasHandle_t handle;
} state;

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    GT_TRY(product_of_operands(gt_plan_case(plan), operands, &s->product, error));
    if (s->product.type == MATMUL_FP8)
        return GT_FAIL(error, GT_DECLINED, "cuBLAS has fp8 only in cuBLASLt");
    GT_TRY(cublas_open(plan, gt_plan_stream(plan), &s->handle, error));
    TRY_CUBLAS(cublasSetMathMode(s->handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION),
               error);
    return GT_OK;
}

static gt_status multiply(cublasHandle_t handle, const matmul_product *p, gt_error *error) {
    const vendor_terms v = vendor_terms_of(p);
    const int m = (int)p->m, n = (int)p->n, k = (int)p->k, lda = (int)p->a.ld, ldb = (int)p->b.ld,
              ldc = (int)p->ldc;
    const void *beta = p->has_bias ? v.one : v.zero;
    const cublasStatus_t code =
        p->batch == 1
            ? cublasGemmEx(handle, v.of_b, v.of_a, n, m, k, v.one, p->b.values, v.input, ldb,
                           p->a.values, v.input, lda, beta, p->c, v.output, ldc, v.compute,
                           CUBLAS_GEMM_DEFAULT)
            : cublasGemmStridedBatchedEx(handle, v.of_b, v.of_a, n, m, k, v.one, p->b.values,
                                         v.input, ldb, p->b.stride, p->a.values, v.input, lda,
                                         p->a.stride, beta, p->c, v.output, ldc, p->c_stride,
                                         (int)p->batch, v.compute, CUBLAS_GEMM_DEFAULT);
    if (code == CUBLAS_STATUS_NOT_SUPPORTED || code == CUBLAS_STATUS_ARCH_MISMATCH)
        return GT_FAIL(error, GT_DECLINED, "cuBLAS has no kernel for this product on this GPU");
    return cublas_status(code, "cublasGemmEx", error);
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const state *s = gt_plan_state(plan);
    const matmul_product p = product_at(s->product, operands);
    if (p.has_bias) GT_TRY_CUDA(matmul_bias_launch(&p, gt_plan_stream(plan)), error);
    GT_TRY(multiply(s->handle, &p, error));
    if (p.activation != MATMUL_IDENTITY)
        GT_TRY_CUDA(matmul_activation_launch(&p, gt_plan_stream(plan)), error);
    return GT_OK;
}

const gt_variant matmul_cublas = {
    BUILT_IN_VARIANT,
    .name = "cublas",
    .description = "cuBLAS's default kernel",
    .kind = GT_VENDOR,
    .flags = GT_CAPTURABLE,
    .state_size = sizeof(state),
    .create = create,
    .run = run,
};

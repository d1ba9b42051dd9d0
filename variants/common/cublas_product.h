/* c = a b for row-major square matrices on cuBLAS.
 * It is column-major, so it computes c' = b' a'. */
#pragma once

#include "variants/common/batch.h"
#include "variants/common/cublas.h"

/* One member. */
static inline gt_status cublas_product(cublasHandle_t handle, batch shape, const void *a,
                                       const void *b, void *c, gt_error *error) {
    const cublas_type *type = cublas_type_of(shape.dtype);
    const int n = shape.n;
    TRY_CUBLAS(cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, type->one, b, type->data, n,
                            a, type->data, n, type->zero, c, type->data, n, type->compute,
                            CUBLAS_GEMM_DEFAULT),
               error);
    return GT_OK;
}

/* The whole batch. */
static inline gt_status cublas_products(cublasHandle_t handle, batch shape, const void *a,
                                        const void *b, void *c, gt_error *error) {
    const cublas_type *type = cublas_type_of(shape.dtype);
    const int n = shape.n, stride = n * n;
    TRY_CUBLAS(cublasGemmStridedBatchedEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, type->one, b,
                                          type->data, n, stride, a, type->data, n, stride,
                                          type->zero, c, type->data, n, stride, (int)shape.count,
                                          type->compute, CUBLAS_GEMM_DEFAULT),
               error);
    return GT_OK;
}

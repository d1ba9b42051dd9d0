/* A product in cuBLAS's terms. cuBLAS is column-major, so it computes C^T = B^T A^T: its first
 * factor is our B, and its m is our n. */
#pragma once

#include "variants/common/cublas.h"
#include "variants/matmul/matmul.h"

typedef struct vendor_terms {
    cudaDataType input, output, scale;
    cublasComputeType_t compute;
    const void *one, *zero;
    cublasOperation_t of_a, of_b;
} vendor_terms;

static inline vendor_terms vendor_terms_of(const matmul_product *p) {
    static const cudaDataType inputs[] = {CUDA_R_64F, CUDA_R_32F,  CUDA_R_32F,
                                          CUDA_R_16F, CUDA_R_16BF, CUDA_R_8F_E4M3};
    const cublas_type *sums = cublas_type_of(p->type == MATMUL_F64 ? GT_F64 : GT_F32);
    return (vendor_terms){.input = inputs[p->type],
                          .output = p->type == MATMUL_FP8 ? CUDA_R_16BF : inputs[p->type],
                          .scale = sums->data,
                          .compute =
                              p->type == MATMUL_TF32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : sums->compute,
                          .one = sums->one,
                          .zero = sums->zero,
                          .of_a = p->a.is_k_major ? CUBLAS_OP_N : CUBLAS_OP_T,
                          .of_b = p->b.is_k_major ? CUBLAS_OP_T : CUBLAS_OP_N};
}

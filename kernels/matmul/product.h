/* A batch of products C = activation(A B + bias), as matmul's variants and kernels see it. */
#pragma once

#include "kernels/launch.h"

/* TF32 is stored as f32. FP8 is e4m3 in A and B, and bf16 in the bias and C. */
typedef enum matmul_type {
    MATMUL_F64,
    MATMUL_F32,
    MATMUL_TF32,
    MATMUL_F16,
    MATMUL_BF16,
    MATMUL_FP8
} matmul_type;

typedef enum matmul_activation { MATMUL_IDENTITY, MATMUL_RELU, MATMUL_GELU } matmul_activation;

/* A or B, as lines of k elements: the rows of A, or the columns of B. Steps are in elements. */
typedef struct matmul_factor {
    void *values;
    bool is_k_major; /* a line is contiguous, and `ld` leads to the next; or else the reverse */
    int64_t ld, stride;
} matmul_factor;

typedef struct matmul_product {
    matmul_type type;
    matmul_activation activation;
    bool has_bias;
    int64_t m, n, k, batch;
    matmul_factor a, b;
    void *bias, *c;
    int64_t ldc, c_stride, bias_stride;
} matmul_product;

/* The widest load or store. The tensor cores' fast kernels need every row to start at a multiple.
 */
enum { MATMUL_ALIGNMENT = 16 };

KERNEL_CONSTANT int matmul_input_size(matmul_type type) {
    return type == MATMUL_F64 ? 8 : type <= MATMUL_TF32 ? 4 : type == MATMUL_FP8 ? 1 : 2;
}

KERNEL_CONSTANT int matmul_output_size(matmul_type type) {
    return type == MATMUL_FP8 ? 2 : matmul_input_size(type);
}

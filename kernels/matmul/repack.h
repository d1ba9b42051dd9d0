/* Copies a batch of matrices into rows of another spacing. Neither side need be aligned. */
#pragma once

#include "kernels/matmul/product.h"

/* `to` is k-major. Each of its `lines` gets the source's `length` elements, and then zeros up to
 * `padded_length`. */
typedef struct matmul_repack {
    int element_size;
    int64_t batch, lines, length, padded_length;
    matmul_factor from, to;
} matmul_repack;

KERNEL_API cudaError_t matmul_repack_launch(const matmul_repack *copy, cudaStream_t stream);

/* A product with few rows, whose time is that of reading B once. Both factors must be k-major, with
 * k, the steps and the pointers all whole multiples of 16 bytes. */
#pragma once

#include "kernels/matmul/product.h"

enum { STREAMING_MOST_ROWS = 16, STREAMING_LARGEST_BATCH = 65535 };

/* A block takes 8, 16 or 32 columns of C, and its warps, an even number up to 16, share k. */
typedef struct streaming_block {
    int columns, warps;
    bool is_packed; /* B is what matmul_streaming_pack_launch wrote */
} streaming_block;

/* cudaErrorNotSupported if the device lacks fast tensor cores for the type. */
KERNEL_API cudaError_t matmul_streaming_fits(const matmul_product *product, streaming_block block);

KERNEL_API cudaError_t matmul_streaming_launch(const matmul_product *product, streaming_block block,
                                               cudaStream_t stream);

/* Puts B in the order in which it is read, so that each load of a warp is 512 contiguous bytes. */
KERNEL_API size_t matmul_streaming_packed_bytes(const matmul_product *product);
KERNEL_API cudaError_t matmul_streaming_pack_launch(const matmul_product *product, void *packed,
                                                    cudaStream_t stream);

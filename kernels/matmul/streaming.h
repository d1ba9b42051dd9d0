/* A product with few rows, whose time is that of reading B once. Both factors must be k-major, with
 * k, the steps and the pointers all whole multiples of 16 bytes. */
#pragma once

#include "kernels/matmul/product.h"

enum { STREAMING_MOST_ROWS = 16, STREAMING_LARGEST_BATCH = 65535 };

/* A block takes 8 or 16 columns of C. It has 4 or 8 warps, each with 2 to 4 stages in flight. */
typedef struct streaming_block {
    int columns, warps, stages;
} streaming_block;

/* cudaErrorNotSupported if the device lacks fast tensor cores for the type. */
KERNEL_API cudaError_t matmul_streaming_fits(const matmul_product *product, streaming_block block);

KERNEL_API cudaError_t matmul_streaming_launch(const matmul_product *product, streaming_block block,
                                               cudaStream_t stream);

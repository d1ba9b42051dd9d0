/* A product of 16-bit floats in one launch, whatever the alignment and layout of its operands. */
#pragma once

#include "kernels/matmul/product.h"

typedef struct unaligned_layout {
    int tiling; /* which of the kernel's tiles of C a block takes */
    int stages; /* 2 or 3, of the ring in shared memory */
    int64_t blocks;
} unaligned_layout;

enum { UNALIGNED_LARGEST_BATCH = 65535 };

/* Chooses the layout from the sizes. cudaErrorNotSupported if the device lacks the tensor cores. */
KERNEL_API cudaError_t matmul_unaligned_lay_out(const matmul_product *product,
                                                unaligned_layout *layout);

KERNEL_API cudaError_t matmul_unaligned_launch(const matmul_product *product,
                                               unaligned_layout layout, cudaStream_t stream);

/* The transpose of a sparse matrix, which need not be square. Its columns come out ascending. */
#pragma once

#include "kernels/launch.h"

KERNEL_API cudaError_t transpose_bytes(int32_t nonzeros, int32_t columns, size_t *bytes);
KERNEL_API cudaError_t transpose_launch(kernel_csr from, int32_t nonzeros, kernel_csr to,
                                        void *workspace, cudaStream_t stream);

/* Single passes over real vectors. */
#pragma once

#include "kernels/sparse/rows.h"

/* y = A x. The matrix need not be square. */
KERNEL_API cudaError_t multiply_launch(sparse_rows a, const void *x, void *y, cudaStream_t stream);

KERNEL_API cudaError_t largest_launch(int64_t count, const double *x, double *largest,
                                      cudaStream_t stream);

/* Each multiplies by the power of two that takes *largest near 1, unless that pointer is NULL. */
KERNEL_API cudaError_t narrow_launch(int64_t count, const double *x, const double *largest,
                                     float *y, cudaStream_t stream);
KERNEL_API cudaError_t widen_launch(int64_t count, const float *x, const double *largest, double *y,
                                    cudaStream_t stream);

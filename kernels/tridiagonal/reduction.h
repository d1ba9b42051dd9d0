/* A tridiagonal solve by parallel cyclic reduction, in FP64 whatever the type, with no pivoting. */
#ifndef KERNELS_TRIDIAGONAL_REDUCTION_H
#define KERNELS_TRIDIAGONAL_REDUCTION_H

#include "kernels/tridiagonal/bands.h"

KERNEL_API size_t reduction_bytes(int32_t rows);
KERNEL_API cudaError_t reduction_launch(bands a, const void *b, void *x, void *workspace,
                                        cudaStream_t stream);

#endif

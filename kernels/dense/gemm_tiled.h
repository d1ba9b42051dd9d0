/* C = A B for a batch of packed row-major n x n matrices. */
#ifndef KERNELS_DENSE_GEMM_TILED_H
#define KERNELS_DENSE_GEMM_TILED_H

#include "kernels/dense/tiling.h"

KERNEL_API bool gemm_tiled_exists(int tile, int per_thread);

/* Call it once before launching. cudaErrorLaunchOutOfResources means that the tiling does not fit.
 */
KERNEL_API cudaError_t gemm_tiled_reserve(square_tiling tiling);

KERNEL_API cudaError_t gemm_tiled_launch(square_tiling tiling, int n, int64_t batch, const void *a,
                                         const void *b, void *c, cudaStream_t stream);

#endif

/* C = A B in fused multiply-adds. The operands are a, b and c. */
#ifndef KERNELS_DENSE_GEMM_TILED_H
#define KERNELS_DENSE_GEMM_TILED_H

#include "kernels/dense/tiling.h"

KERNEL_API const tiled_kernel gemm_tiled_kernel;

#endif

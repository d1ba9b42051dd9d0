/* C = A B on the tensor cores. The operands are a, b and c. */
#ifndef KERNELS_DENSE_GEMM_TENSOR_H
#define KERNELS_DENSE_GEMM_TENSOR_H

#include "kernels/dense/tiling.h"

KERNEL_API const tiled_kernel gemm_tensor_kernel;

#endif

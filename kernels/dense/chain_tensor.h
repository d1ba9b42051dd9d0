/* z = y' (A B)^-1 x, the product on the tensor cores. The operands are a, b, x, y, z and the
 * statuses. */
#ifndef KERNELS_DENSE_CHAIN_TENSOR_H
#define KERNELS_DENSE_CHAIN_TENSOR_H

#include "kernels/dense/tiling.h"

KERNEL_API const tiled_kernel chain_tensor_kernel;

#endif

/* z = y' (A B)^-1 x, the product on the tensor cores. The operands are a, b, x, y, z and the
 * statuses. */
#pragma once

#include "kernels/dense/tiling.h"

KERNEL_API const tiled_kernel chain_tensor_kernel;

/* z = y' (A B)^-1 x, the product in fused multiply-adds. The operands are a, b, x, y, z and the
 * statuses. */
#pragma once

#include "kernels/dense/tiling.h"

KERNEL_API const tiled_kernel chain_fused_kernel;

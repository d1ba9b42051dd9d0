/* C = A B in fused multiply-adds. The operands are a, b and c. */
#pragma once

#include "kernels/dense/tiling.h"

KERNEL_API const tiled_kernel gemm_tiled_kernel;

/* C = A B on the tensor cores. The operands are a, b and c. */
#pragma once

#include "kernels/dense/tiling.h"

KERNEL_API const tiled_kernel gemm_tensor_kernel;

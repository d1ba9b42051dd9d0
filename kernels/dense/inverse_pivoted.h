/* The inverse by Gauss-Jordan elimination with pivoting. The operands are a, its inverse, and the
 * statuses. */
#pragma once

#include "kernels/dense/tiling.h"

KERNEL_API const tiled_kernel inverse_pivoted_kernel;

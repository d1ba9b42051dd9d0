/* The inverse of a Hermitian positive definite matrix. The operands are a, its inverse, and the
 * statuses. */
#pragma once

#include "kernels/dense/tiling.h"

KERNEL_API const tiled_kernel inverse_cholesky_kernel;

/* The inverse of a Hermitian positive definite matrix. The operands are a, its inverse, and the
 * statuses. */
#ifndef KERNELS_DENSE_INVERSE_CHOLESKY_H
#define KERNELS_DENSE_INVERSE_CHOLESKY_H

#include "kernels/dense/tiling.h"

KERNEL_API const tiled_kernel inverse_cholesky_kernel;

#endif

/* The inverse by Gauss-Jordan elimination with pivoting. The operands are a, its inverse, and the
 * statuses. */
#ifndef KERNELS_DENSE_INVERSE_PIVOTED_H
#define KERNELS_DENSE_INVERSE_PIVOTED_H

#include "kernels/dense/tiling.h"

KERNEL_API const tiled_kernel inverse_pivoted_kernel;

#endif

/* The dense operands of y = A x. */
#pragma once

#include "kernels/launch.h"

/* With several vectors, a thread works on a bundle of this many for each entry that it reads. */
enum { BUNDLE_VECTORS = 4 };

/* x and y are row-major, with one vector in each of their `count` columns. */
typedef struct spmv_vectors {
    const void *x;
    void *y;
    int32_t x_rows, count;
} spmv_vectors;

KERNEL_INLINE int bundles_of(int vectors) {
    return (vectors + BUNDLE_VECTORS - 1) / BUNDLE_VECTORS;
}

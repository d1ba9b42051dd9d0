/* A multigrid V-cycle, with one weighted Jacobi sweep before each coarse correction and one after.
 * It is symmetric where the matrix is. */
#pragma once

#include "kernels/sparse/rows.h"

enum { MOST_LEVELS = 24, COARSEST_ROWS = 64 };

typedef struct multigrid_level {
    sparse_rows a, down, up; /* the last level has no `down` or `up` */
    void *weights, *work;
    void *b, *x; /* but for the first level, whose are the caller's */
} multigrid_level;

typedef struct multigrid {
    int count;
    multigrid_level levels[MOST_LEVELS];
    sparse_rows inverse; /* of the last level; with no rows if that is only smoothed */
} multigrid;

/* Fills `inverse`, which has room for every entry. Where the matrix is singular, it leaves out the
 * unknowns that are not determined. */
KERNEL_API cudaError_t coarsest_inverse_launch(kernel_csr a, kernel_csr inverse,
                                               cudaStream_t stream);

KERNEL_API cudaError_t cycle_launch(const multigrid *grids, const void *b, void *x,
                                    cudaStream_t stream);

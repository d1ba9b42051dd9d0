/* What a solver's kernels work on. */
#pragma once

#include "kernels/krylov/method.h"
#include "kernels/sparse/rows.h"

typedef struct solver_system {
    sparse_rows a;
    void *vectors[VECTOR_IDS];
    const void *inverse_diagonal; /* where the preconditioner is Jacobi */
    const double *row_sizes;      /* what a scaled norm divides by */
    int32_t *info;
    solver_state *mirror; /* pinned; gets the state at the end */
} solver_system;

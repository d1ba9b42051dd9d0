/* The numbers: factors a matrix front by front, up its tree, on the host's cores. */
#pragma once

#include "variants/solve/multifrontal/tree.h"

/* What a front leaves. It may have eliminated fewer unknowns than its own, or more. */
typedef struct front_factor {
    int32_t size, eliminated;
    int32_t delayed;         /* the rows and columns after those, which it left to its parent */
    int32_t *rows, *columns; /* the unknown at each place; one allocation */
    /* As in front.h: its first columns, and its first rows, each column-major. Cholesky has no
     * `upper`, which would be the transpose of `lower`. */
    double *lower, *upper;
    double *remainder; /* square, until the parent has taken it */
} front_factor;

typedef struct factors {
    const front_tree *tree;
    front_factor *fronts;
    double planned_work, work; /* in multiplications: with no pivot delayed, and as it was */
    bool is_not_definite;
} factors;

/* `out` starts zeroed, and needs clearing even after a failure. Past the deadline, which is by
 * omp_get_wtime, it gives GT_HOPELESS. */
gt_status factors_make(const scaled_matrix *a, const front_tree *tree, bool is_cholesky,
                       double deadline, factors *out, gt_error *error);
void factors_clear(factors *all);

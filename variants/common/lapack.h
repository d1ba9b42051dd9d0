/* LAPACK on one square matrix of any dtype. It sees a row-major matrix as its transpose.
 * Each gives LAPACK's `info`: zero, or else the first pivot that was zero or not positive. */
#pragma once

#include "variants/common/batch.h"

enum { LAPACK_LARGEST_N = 256 };

int lapack_factor(batch shape, void *a, int *pivots);

/* Solves w' A = b' in place, or with `plain`, A v = b, from lapack_factor's result. */
int lapack_solve(batch shape, const void *factors, const int *pivots, bool plain, void *b);

/* In place. `work` has room for a matrix. */
int lapack_invert(batch shape, void *a, void *work);

/* In place, reading and writing only the lower triangle. */
int lapack_invert_definite(batch shape, void *a);

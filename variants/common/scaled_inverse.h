/* The checks' reference for a member that is ill-conditioned or badly scaled as it is given. */
#pragma once

#include "variants/common/complex_fp64.h"
#include "variants/common/lapack.h"
#include "variants/common/members.h"

#include <float.h>

/* Whether the dtype has room for the value, and for an error of half of it. */
static inline bool fits_dtype(gt_dtype dtype, complex_fp64 value) {
    return cabs(value) < (gt_dtype_is_single(dtype) ? FLT_MAX : DBL_MAX) / 2;
}

/* Scales `a` in place, by powers of two, and inverts that into `x`. Says where it stands by the
 * measure of singular.h, for entries with that round-off. `scales` gets the n factors of the rows,
 * and then those of the columns. `scratch` holds a matrix. */
standing invert_scaled(int n, complex_fp64 *a, double roundoff, double *scales, complex_fp64 *x,
                       complex_fp64 *scratch);

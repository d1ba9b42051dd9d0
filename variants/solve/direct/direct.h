/* What the direct solvers share. */
#pragma once

#include "variants/common/csr.h"
#include "variants/solve/precondition/preconditioner.h"

#include <inttypes.h>

#define FORM_PARAM                                                                                 \
    { "form", "cholesky needs a positive definite matrix", NAMES("lu", "cholesky") }

/* An array of a solver's kinds, for lu and then for cholesky. */
#define BOTH_FORMS(...)                                                                            \
    {                                                                                              \
        {.is_direct = true, __VA_ARGS__}, {                                                        \
            .name = "Cholesky", .is_direct = true, .needs_symmetry = true, __VA_ARGS__             \
        }                                                                                          \
    }

static inline gt_status fail_as_singular(int64_t pivot, gt_error *error) {
    return GT_FAIL(error, GT_FAILED, "the matrix is singular: pivot %" PRId64 " is zero", pivot);
}

static inline gt_status decline_as_not_definite(gt_error *error) {
    return GT_FAIL(error, GT_DECLINED, "the matrix is not positive definite");
}

/* A solve with the factors reports only a bad argument. */
static inline gt_status substitution_status(int info, gt_error *error) {
    return info == 0
               ? GT_OK
               : GT_FAIL(error, GT_FAILED, "the triangular solve refused its argument %d", -info);
}

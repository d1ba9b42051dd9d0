/* What the direct solvers share. */
#ifndef VARIANTS_SOLVE_DIRECT_DIRECT_H
#define VARIANTS_SOLVE_DIRECT_DIRECT_H

#include "variants/common/csr.h"
#include "variants/solve/precondition/preconditioner.h"

#include <inttypes.h>

#define FORM_PARAM                                                                                 \
    { "form", "cholesky needs a positive definite matrix", NAMES("lu", "cholesky") }

/* An array of a solver's kinds, for lu and then for cholesky. */
#define BOTH_FORMS(type, open, factor, solve)                                                      \
    {                                                                                              \
        {.state_size = sizeof(type), .create = (open), .prepare = (factor), .apply = (solve)}, {   \
            .name = "Cholesky", .needs_symmetry = true, .state_size = sizeof(type),                \
            .create = (open), .prepare = (factor), .apply = (solve)                                \
        }                                                                                          \
    }

static inline gt_status fail_as_singular(int64_t pivot, gt_error *error) {
    return GT_FAIL(error, GT_FAILED, "the matrix is singular: pivot %" PRId64 " is zero", pivot);
}

static inline gt_status decline_as_not_definite(gt_error *error) {
    return GT_FAIL(error, GT_DECLINED, "the matrix is not positive definite");
}

static inline gt_status decline_as_not_tridiagonal(gt_error *error) {
    return GT_FAIL(error, GT_DECLINED, "the matrix is not tridiagonal");
}

/* A solve with the factors reports only a bad argument. */
static inline gt_status substitution_status(int info, gt_error *error) {
    return info == 0
               ? GT_OK
               : GT_FAIL(error, GT_FAILED, "the triangular solve refused its argument %d", -info);
}

/* A sparse factorisation is tried on any matrix up to `any_up_to` rows. A larger one, whose pattern
 * is on the host, must have a narrow band: on a 2-D or 3-D mesh the factors would take minutes. */
static inline gt_status must_have_little_fill(const gt_operand *a, int64_t any_up_to,
                                              gt_error *error) {
    enum { NARROW_BAND = 128 };
    if (a->shape[0] <= any_up_to || csr_bandwidth(a) <= NARROW_BAND) return GT_OK;
    return GT_FAIL(error, GT_DECLINED, "past %" PRId64 " rows it takes only a bandwidth up to %d",
                   any_up_to, NARROW_BAND);
}

/* The CPU's factorisations are in FP64 whatever the dtype. */
static inline void copy_reals(int64_t count, const void *from, bool from_single, void *to,
                              bool to_single) {
    for (int64_t i = 0; i < count; i++)
        gt_real_put(to, to_single, i, gt_real_at(from, from_single, i));
}

#endif

/* expm: P = exp(A) for a real A, dense or CSR, or for each of a dense batch. `info` is laid out in
 * kernels/exponential/schedule.h. */
#pragma once

#include "kernels/exponential/schedule.h"
#include "variants/common/device.h"

#include <float.h>
#include <inttypes.h>

enum { EXPM_A, EXPM_P, EXPM_INFO };

static inline double tolerance_of(const gt_plan *plan) {
    return gt_case_real(gt_plan_case(plan), "tol");
}

static inline double largest_number(gt_dtype dtype) { return dtype == GT_F32 ? FLT_MAX : DBL_MAX; }

/* Under this norm no exponential overflows, even in f32, so the result needs no look. */
#define HARMLESS_NORM 80.0

/* A sparse method takes a matrix with up to this many nonzeros. Past a sixteenth, a dense product
 * is as quick as a sparse one; a small matrix costs little either way. */
static inline int64_t sparse_limit(int64_t n) {
    const int64_t share = n * n / 16, least = 1 << 16;
    return share > INT32_MAX - 1 ? INT32_MAX - 1 : share > least ? share : least;
}

static inline gt_status must_be_sparse(int64_t n, int64_t nonzeros, gt_error *error) {
    return nonzeros <= sparse_limit(n)
               ? GT_OK
               : GT_FAIL(error, GT_DECLINED, "over a sixteenth of the entries are nonzero");
}

/* `fault` is as in square_survey. */
static inline gt_status must_be_finite(uint64_t fault, int64_t n, gt_error *error) {
    if (!fault) return GT_OK;
    return GT_FAIL(error, GT_INVALID,
                   "entry (%" PRIu64 ", %" PRIu64 ") of the matrix is NaN or infinite",
                   ~fault / (uint64_t)n + 1, ~fault % (uint64_t)n + 1);
}

static inline gt_status fail_as_overflowed(gt_error *error) {
    return GT_FAIL(error, GT_FAILED, "it overflowed on the way to the result");
}

/* Of `info`, which write_effort fills. */
static inline gt_operand effort_layout(void) {
    return gt_dense(GT_I32, GT_HOST, 1, (int64_t[]){EXP_INFO_SIZE}, NULL);
}

/* Fails, once `info` is written, if the result overflowed. */
static inline gt_status write_effort(const gt_plan *plan, const gt_operand *info, int products,
                                     int time_steps, bool overflowed, gt_error *error) {
    const int32_t values[EXP_INFO_SIZE] = {
        [EXP_PRODUCTS] = products, [EXP_STAGES] = time_steps, [EXP_OVERFLOWED] = overflowed};
    GT_TRY(write_integers(plan, info, values, error));
    return overflowed ? fail_as_overflowed(error) : GT_OK;
}

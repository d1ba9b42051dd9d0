/* One member at a time in complex FP64, whatever its dtype: the arithmetic of generators and
 * references. */
#pragma once

#include "variants/common/batch.h"

#include <complex.h>

typedef double complex complex_fp64;

/* Element `at` of a floating-point operand on the host. */
static inline complex_fp64 fp64_at(const gt_operand *operand, int64_t at) {
    const void *values = operand->data[GT_VALUES];
    const bool single = gt_dtype_is_single(operand->dtype);
    if (!gt_dtype_is_complex(operand->dtype)) return gt_real_at(values, single, at);
    return single ? ((const float complex *)values)[at] : ((const complex_fp64 *)values)[at];
}

/* A real operand drops the imaginary part. */
static inline void fp64_put(const gt_operand *operand, int64_t at, complex_fp64 value) {
    const bool single = gt_dtype_is_single(operand->dtype),
               is_complex = gt_dtype_is_complex(operand->dtype);
    gt_real_put(operand->data[GT_VALUES], single, is_complex ? 2 * at : at, creal(value));
    if (is_complex) gt_real_put(operand->data[GT_VALUES], single, 2 * at + 1, cimag(value));
}

/* Each moves the whole of member i. */
void fp64_load(const gt_operand *operand, int64_t i, complex_fp64 *out);
void fp64_store(const gt_operand *operand, int64_t i, const complex_fp64 *values);

double fp64_squares(const complex_fp64 *values, int count);

/* c = a b, row-major. */
void fp64_product(int n, const complex_fp64 *a, const complex_fp64 *b, complex_fp64 *c);

/* Calls work(context, i, scratch) for each member, on all threads. The scratch has room for
 * `matrices` of n x n. */
typedef void fp64_work(const void *context, int64_t i, complex_fp64 *scratch);
gt_status fp64_for_members(batch shape, int matrices, fp64_work *work, const void *context,
                           gt_error *error);

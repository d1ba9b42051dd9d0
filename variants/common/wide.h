/* One member at a time in complex FP64, whatever its dtype: the arithmetic of generators and
 * references. */
#ifndef VARIANTS_COMMON_WIDE_H
#define VARIANTS_COMMON_WIDE_H

#include "variants/common/batch.h"

#include <complex.h>

typedef double complex wide;

/* Element `at` of a floating-point operand on the host. */
static inline wide wide_at(const gt_operand *operand, int64_t at) {
    const void *values = operand->data[GT_VALUES];
    const bool single = gt_dtype_is_single(operand->dtype);
    if (!gt_dtype_is_complex(operand->dtype)) return gt_real_at(values, single, at);
    return single ? ((const float complex *)values)[at] : ((const wide *)values)[at];
}

/* A real operand drops the imaginary part. */
static inline void wide_put(const gt_operand *operand, int64_t at, wide value) {
    const bool single = gt_dtype_is_single(operand->dtype),
               is_complex = gt_dtype_is_complex(operand->dtype);
    gt_real_put(operand->data[GT_VALUES], single, is_complex ? 2 * at : at, creal(value));
    if (is_complex) gt_real_put(operand->data[GT_VALUES], single, 2 * at + 1, cimag(value));
}

/* Each moves the whole of member i. */
void wide_load(const gt_operand *operand, int64_t i, wide *out);
void wide_store(const gt_operand *operand, int64_t i, const wide *values);

double wide_squares(const wide *values, int count);

/* c = a b, row-major. */
void wide_product(int n, const wide *a, const wide *b, wide *c);

/* Calls work(context, i, scratch) for each member, on all threads. The scratch has room for
 * `matrices` of n x n. */
typedef void wide_work(const void *context, int64_t i, wide *scratch);
gt_status wide_for_members(batch shape, int matrices, wide_work *work, const void *context,
                           gt_error *error);

#endif

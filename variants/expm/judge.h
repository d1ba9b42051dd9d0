/* What the checks of expm and expmv make of a result, once the truth is known. */
#ifndef VARIANTS_EXPM_JUDGE_H
#define VARIANTS_EXPM_JUDGE_H

#include <gputune/op.h>

/* Refuses a result that `dtype` cannot hold. */
gt_status result_must_fit(const long double *values, int64_t count, gt_dtype dtype,
                          gt_error *error);

/* The squared norms of the error and of the truth, for a result of `count` numbers. */
typedef struct comparison {
    long double error_squares, true_squares;
    double count, norm_of_a;
} comparison;
gt_status judge_result(const gt_case *spec, comparison found, const int32_t *info,
                       gt_verdict *verdict, gt_error *error);

#endif

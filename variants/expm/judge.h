/* What the checks of expm and expmv share: the true result, and what they make of a variant's. */
#pragma once

#include <gputune/op.h>

/* Replaces x with exp(A) x, or with all of exp(A) if `columns` is zero, and gives the norm of its
 * error. GT_INVALID if the case has no answer to its tolerance, or none that can be found in time.
 */
gt_status find_truth(const gt_case *spec, const gt_operand *a, int columns, long double *x,
                     long double *uncertainty, gt_error *error);

/* The squared norms of the error and of the truth, for a result of `count` numbers. */
typedef struct comparison {
    long double error_squares, true_squares, uncertainty;
    double count;
} comparison;
gt_status judge_result(const gt_case *spec, comparison found, const int32_t *info,
                       gt_verdict *verdict, gt_error *error);

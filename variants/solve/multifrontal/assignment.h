/* Gives each row a column of its own, so that the product of those entries is the largest. With
 * them on the diagonal, an unsymmetric matrix seldom needs a pivot from elsewhere. */
#pragma once

#include "variants/solve/multifrontal/scaled.h"

/* GT_FAILED if the nonzeros leave some row no column, which makes the matrix singular. */
gt_status assign_columns(const scaled_matrix *a, int32_t *column_of_row, gt_error *error);

/* Real matrices and vectors from Matrix Market, .npy, .npz or .mat files. */
#pragma once

#include "variants/common/answer_file.h"
#include "variants/common/variant.h"

/* Rounds to `dtype`, so that what follows sees the numbers that the variants will. */
gt_status round_to_dtype(gt_dtype dtype, double *values, int64_t count, const char *source,
                         gt_error *error);

/* Each reads the file that `axis` names, in f64. A matrix is CSR, and is for gt_matrix_market_free
 * even after a failure; a vector is a row or a column of n, rounded to the case's dtype, and is for
 * free(). */
gt_status read_square_matrix(const gt_case *spec, const char *axis, gt_operand *out,
                             gt_error *error);
gt_status read_vector(const gt_case *spec, const char *axis, int64_t n, double **out,
                      gt_error *error);

/* As read_vector, but each of the file's columns is a vector, and they follow one another in `out`.
 * With no `count`, there must be just one. */
gt_status read_columns(const gt_case *spec, const char *axis, int64_t n, double **out,
                       int64_t *count, gt_error *error);

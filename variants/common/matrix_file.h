/* The matrices and vectors of solve, expm and expmv, from Matrix Market, .npy, .npz or .mat files.
 */
#pragma once

#include "variants/common/variant.h"

#include <gputune/array_file.h>

/* One after another, for free(). A complex element is two of the values. */
typedef struct file_vectors {
    double *values;
    int64_t count;
    bool is_complex;
} file_vectors;

/* Rounds to `dtype`, so that what follows sees the numbers that the variants will. */
gt_status round_to_dtype(gt_dtype dtype, double *values, int64_t count, const char *source,
                         gt_error *error);

/* Reads a file as CSR in f64 or c128, which is for gt_matrix_market_free even after a failure. If
 * it `takes_vector`, an array of one dimension is a column. */
gt_status read_csr(const char *path, bool takes_vector, gt_operand *out, gt_error *error);

/* The same for the square matrix in the file that `axis` names. */
gt_status read_square_matrix(const gt_case *spec, const char *axis, gt_operand *out,
                             gt_error *error);

/* The same for a dense array, whose elements fill this shape. A batch's members come one under
 * another. */
gt_status read_dense_as_csr(gt_array_file *file, const char *path, const int64_t shape[2],
                            gt_operand *out, gt_error *error);

/* Reads a row or a column of n; or if it `takes_several`, one in each column. They are rounded to
 * the precision of the case's dtype. */
gt_status read_vectors(const gt_case *spec, const char *axis, int64_t n, bool takes_several,
                       file_vectors *out, gt_error *error);

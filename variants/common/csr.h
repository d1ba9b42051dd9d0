/* CSR matrices on the host: questions about real ones, and conversions. */
#pragma once

#include <gputune/op.h>

/* Zero where nothing is stored. */
double csr_entry(const gt_operand *matrix, int32_t row, int32_t column);

/* The first row that differs from its column by more than rounding, or -1. */
int64_t csr_asymmetric_row(const gt_operand *matrix);

/* The furthest that a stored entry lies from the diagonal. */
int64_t csr_bandwidth(const gt_operand *matrix);

/* Whether in every row the diagonal entry is at least as large as the others together, to within
 * rounding. */
bool csr_is_dominant(const gt_operand *matrix);

/* Two quick tests that a definite matrix passes: its diagonal has one sign and no zero, and the sum
 * of all its entries is not of the other sign. Saddle points fail the first, and waves the second.
 */
bool csr_looks_definite(const gt_operand *matrix);

/* The powers of ten between the least and the greatest magnitude on the diagonal, zeros apart. */
double csr_diagonal_decades(const gt_operand *matrix);

/* Sets the features rows and nonzeros_per_row. */
void csr_note_size(int64_t rows, int64_t nonzeros, gt_metrics *features);

/* Rows of a dense matrix keep only their nonzeros. `out` has room for csr_count_nonzeros of them,
 * in a precision of its own, and gets their number. */
int64_t csr_count_nonzeros(const gt_operand *dense);
void csr_compress(const gt_operand *dense, gt_operand *out);

/* Each gives a new matrix, for gt_matrix_market_free even after a failure. The second is in f64 or
 * c128. */
gt_status csr_allocate(gt_dtype dtype, int64_t rows, int64_t columns, int64_t nonzeros,
                       gt_operand *out, gt_error *error);
gt_status csr_from_dense(const gt_operand *dense, gt_operand *out, gt_error *error);

/* Whether the layouts are a square real CSR matrix and two vectors of its size and dtype. */
bool is_square_system(const gt_operand *a, const gt_operand *in, const gt_operand *out);

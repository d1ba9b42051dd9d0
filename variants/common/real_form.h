/* A complex problem as a real one of twice the size, which every real variant takes.
 *
 * An entry p + iq becomes the block [p -q; q p], and a vector keeps its memory: each real part is
 * followed by its imaginary part. Products, inverses, exponentials and relative errors all carry
 * over, and a Hermitian matrix becomes symmetric. */
#pragma once

#include "variants/common/matrix_file.h"

/* Replaces a matrix from read_square_matrix by the real form of its multiple by that number. Zeros
 * are left out. */
gt_status matrix_to_real_form(gt_operand *a, double real, double imaginary, gt_error *error);

/* Gives real vectors of n elements an imaginary part of zero. Others stay as they are. */
gt_status vectors_to_real_form(file_vectors *vectors, int64_t n, gt_error *error);

/* Refuses a generated matrix for a complex problem. `cause` says what made it so. */
gt_status real_form_needs_file(const gt_case *spec, const char *cause, gt_error *error);

/* The same memory as complex vectors. */
gt_operand vectors_from_real_form(const gt_operand *vectors);

/* The nearest complex matrix to a dense one in real form, which it overwrites. */
gt_operand matrix_from_real_form(const gt_operand *dense);

/* Questions about a real CSR matrix on the host. */
#ifndef VARIANTS_SOLVE_STRUCTURE_H
#define VARIANTS_SOLVE_STRUCTURE_H

#include <gputune/operand.h>

/* Zero where nothing is stored. */
double csr_entry(const gt_operand *matrix, int32_t row, int32_t column);

/* The first row that differs from its column by more than rounding, or -1. */
int64_t csr_asymmetric_row(const gt_operand *matrix);

/* The furthest that a stored entry lies from the diagonal. */
int64_t csr_bandwidth(const gt_operand *matrix);

#endif

/* Residuals on the host, summed in twice the precision. */
#pragma once

#include <gputune/operand.h>

typedef struct row_residual {
    double value; /* of b - A (x + correction) */
    double terms; /* the sum of the magnitudes of the terms of A x */
    double size;  /* what a scaled norm divides the row by */
} row_residual;

/* `correction` may be NULL. */
row_residual residual_of_row(const gt_operand *a, int64_t row, double b, const double *x,
                             const double *correction);

/* |x - y|, where a NULL y is zero. It cannot overflow. */
double distance_between(int64_t count, const double *x, const double *y);

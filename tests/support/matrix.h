/* Small Matrix Market files for tests. */
#pragma once

#include "tests/support/test.h"

#define BY_ROWS(...) ((const double[]){__VA_ARGS__})

/* Each takes the values by rows, and returns `path`. An array arrives dense, and coordinates as
 * CSR. */
const char *write_array_file(const char *path, int rows, int columns, const double *values);
const char *write_coordinate_file(const char *path, int n, const double *values);

/* A matrix of constant diagonals. */
const char *write_tridiagonal_file(const char *path, int n, double lower, double diagonal,
                                   double upper);

/* Element i of a real operand on the host. */
double real_in(const gt_operand *operand, int64_t i);

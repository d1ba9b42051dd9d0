/* A sparse matrix from the arrays that SciPy or MATLAB keeps of it. No index is trusted. */
#pragma once

#include "harness/library/inputs/stored.h"

/* SciPy's names. MATLAB's format is CSC. */
typedef enum sparse_format { CSR, CSC, COO, BSR, DIA } sparse_format;

typedef struct sparse_arrays {
    sparse_format format;
    int64_t rows, columns;
    stored_array values;  /* (blocks, height, width) in BSR, and (diagonals, length) in DIA */
    stored_array outer;   /* where each row starts, or in CSC each column; in COO, the rows */
    stored_array indices; /* the columns; in CSC, the rows; in DIA, the diagonals' offsets */
} sparse_arrays;

/* Sorts, and sums duplicates. Each part of `out` is for free(), even after a failure. */
gt_status sparse_to_csr(const sparse_arrays *from, gt_operand *out, gt_error *error);

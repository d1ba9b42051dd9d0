/* How fast the powers of a sparse matrix can grow, once it is shifted by the mean of its diagonal.
 */
#pragma once

#include "kernels/launch.h"

enum { GROWTH_POWERS = 5 };

/* With B = A - shift I, entry p is of B^(p + 1). */
typedef struct sparse_growth {
    double trace;
    double norms[GROWTH_POWERS]; /* the largest row sum of that power of |B| */
    double paths[GROWTH_POWERS]; /* the most products of entries that reach one of its rows */
    uint64_t fault;              /* as in square_survey */
} sparse_growth;

/* A small shift would save no terms, and cost a product in each row. */
KERNEL_INLINE double growth_shift(double trace, int64_t rows) {
    const double mean = trace / (double)rows;
    return mean > 0.25 || mean < -0.25 ? mean : 0;
}

/* Extends the row's sum and count of paths in `from` by one power, or starts them if that is NULL.
 */
KERNEL_INLINE void growth_of_row(kernel_csr a, int32_t row, double shift, const double *from,
                                 double *to) {
    double diagonal = -shift, sum = 0, paths = 0;
    for (int32_t i = a.row_starts[row]; i < a.row_starts[row + 1]; i++) {
        const int64_t column = a.columns[i];
        const double value =
            a.type == KERNEL_F32 ? ((const float *)a.values)[i] : ((const double *)a.values)[i];
        if (column == row)
            diagonal += value;
        else
            sum += (value < 0 ? -value : value) * (from ? from[2 * column] : 1);
        paths += from ? from[2 * column + 1] : 1;
    }
    const int64_t own = 2 * (int64_t)row;
    to[own] = sum + (diagonal < 0 ? -diagonal : diagonal) * (from ? from[own] : 1);
    to[own + 1] = paths + (shift == 0 ? 0 : from ? from[own + 1] : 1);
}

/* `scratch` holds four doubles for each row. */
KERNEL_API cudaError_t growth_launch(kernel_csr a, double *scratch, sparse_growth *out,
                                     cudaStream_t stream);

/* The dense work on one front. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* `values` is square and column-major. Its first `summed` rows and columns are complete, so they
 * may be eliminated. `rows` and `columns` name the unknown at each place, and move with them. */
typedef struct front {
    int32_t size, summed, eliminated;
    double *values;
    int32_t *rows, *columns;
} front;

static inline double *front_at(const front *f, int32_t row, int32_t column) {
    return f->values + (int64_t)column * f->size + row;
}

/* Each eliminates what it can, and leaves the rest of the front as what its parent is to get.
 *
 * With k eliminated, the first k columns then hold [inv(L11); -L21 inv(L11)], and the first k rows
 * [inv(U11), -inv(U11) U12]. So each substitution with the front is one product. LU's diagonal is
 * that of inv(U11), and that of inv(L11) is ones. Cholesky uses only the lower triangle. */

/* False if the matrix is not positive definite. */
bool front_cholesky(front *f);

/* A column with no pivot that is large enough among the summed rows is left to the parent. */
void front_lu(front *f);

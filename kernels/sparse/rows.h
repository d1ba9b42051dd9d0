/* A sparse matrix as our kernels walk it. */
#pragma once

#include "kernels/launch.h"

enum { SLICE_ROWS = 32 };

/* Sliced ELLPACK pads each slice of rows to its longest, with column -1, and stores it by columns.
 * `row_starts` then has one entry for each slice, and `lanes` is 1. */
typedef struct sparse_rows {
    kernel_csr entries;
    int lanes; /* threads that share a row: a power of two up to 32 */
    bool sliced;
} sparse_rows;

/* CSR, with lanes that suit the mean length of a row. */
KERNEL_INLINE sparse_rows sparse_rows_of(kernel_csr a, int64_t nonzeros) {
    /* A matrix too small to fill the device gains from more threads on each row. */
    const int64_t each = a.rows < 1 << 15 ? 2 : 6;
    sparse_rows rows = {a, 1, false};
    while (rows.lanes < 32 && nonzeros > each * rows.lanes * a.rows) rows.lanes *= 2;
    return rows;
}

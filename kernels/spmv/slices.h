/* Sliced ELLPACK with any height of slice, and with narrow column indices.
 *
 * A slice is `height` rows, each dealt to `lanes` slots. It is stored in steps of one entry for
 * each slot, padded to its longest row. With one lane and 32 bits this is cuSPARSE's format.
 *
 * Narrow indices need 32 slots. Each step then has a base, its least column, and its entries have
 * offsets from that. A step whose columns lie too far apart has the base WIDE_STEP, and only such
 * steps use `columns`. Padding has an index of all ones. */
#pragma once

#include "kernels/launch.h"

enum { WIDE_STEP = -1 };

typedef struct sliced_matrix {
    kernel_type type;
    int32_t rows;
    int height, lanes; /* powers of two */
    int index_bits;    /* 8, 16 or 32 */
    int32_t stride;    /* if not zero, the entries in every slice, and `starts` is not read */
    int32_t *starts, *columns, *bases;
    void *offsets, *values;
    const int32_t *order; /* if not NULL, the row that is stored in each place */
} sliced_matrix;

KERNEL_INLINE int64_t slice_count(const sliced_matrix *a) {
    return ((int64_t)a->rows + a->height - 1) / a->height;
}

/* Puts each slice's entries in `to.starts`, for the caller to scan, and raises *largest to the most
 * that one has. Both stop at INT32_MAX. */
KERNEL_API cudaError_t sliced_count_launch(kernel_csr from, sliced_matrix to, int32_t *largest,
                                           cudaStream_t stream);
KERNEL_API cudaError_t sliced_fill_launch(kernel_csr from, sliced_matrix to, cudaStream_t stream);

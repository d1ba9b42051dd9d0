/* The columns that have the most entries. In a graph they are a few hubs, strewn over x. Gathered
 * side by side, their elements of x fit in shared memory. */
#pragma once

#include "kernels/launch.h"

/* Columns with this many entries or more are not told apart. */
enum { MOST_COUNTED = 4095 };

typedef struct popular_columns {
    int32_t room, count;
    int32_t *columns; /* `room` of them */
    void *elements;   /* of x, for each of those */
} popular_columns;

/* `uses` has a number for each column, and gets its entries. `histogram` has MOST_COUNTED + 1
 * numbers, and gets how many columns have each number of entries that is over `least`. */
KERNEL_API cudaError_t popular_count_launch(const int32_t *columns, int32_t nonzeros, int32_t *uses,
                                            int32_t width, int32_t least, int32_t *histogram,
                                            cudaStream_t stream);

/* Lists the columns with over `least` entries, while there is room. It writes every entry's column
 * to `recoded`, and a listed one as the complement of its place in the list. It overwrites `uses`,
 * and needs the `counter` to be zero. */
KERNEL_API cudaError_t popular_recode_launch(const int32_t *columns, int32_t nonzeros,
                                             int32_t *uses, int32_t width, int32_t least,
                                             popular_columns popular, int32_t *counter,
                                             int32_t *recoded, cudaStream_t stream);

KERNEL_API cudaError_t popular_gather_launch(popular_columns popular, kernel_type type,
                                             const void *x, cudaStream_t stream);

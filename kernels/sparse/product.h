/* The product of two sparse matrices. They need not be square, and their
 * columns need not ascend. */
#pragma once

#include "kernels/launch.h"

enum { FEWEST_SLOTS = 16, MOST_SLOTS = 4096 };

/* c = a b. An entry of a or b with column -1 is left out. Each row is gathered in a hash table of
 * `slots`, by `lanes` threads; both are powers of two. */
typedef struct sparse_product {
    kernel_csr a, b, c;
    int lanes, slots;
} sparse_product;

/* Puts each row's length in c.row_starts, for the caller to scan; or INT32_MAX, if it needs more
 * slots. */
KERNEL_API cudaError_t product_count_launch(sparse_product job, cudaStream_t stream);
KERNEL_API cudaError_t product_fill_launch(sparse_product job, cudaStream_t stream);

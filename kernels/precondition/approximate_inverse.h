/* A sparse approximate inverse G, on the largest entries of A's own pattern: row i of G A is row i
 * of the identity at those places.
 *
 * The factored form is for a symmetric A. It takes the lower triangle and scales the rows, so that
 * G' G stands for the inverse and is definite. */
#pragma once

#include "kernels/launch.h"

/* Puts each row's length in g.row_starts, for the caller to scan. A has no zero on its diagonal. */
KERNEL_API cudaError_t approximate_inverse_count_launch(kernel_csr a, bool factored, kernel_csr g,
                                                        cudaStream_t stream);
KERNEL_API cudaError_t approximate_inverse_fill_launch(kernel_csr a, bool factored, kernel_csr g,
                                                       cudaStream_t stream);

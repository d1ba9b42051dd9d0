/* One level of smoothed aggregation: which rows merge, and the smoother that spreads them out
 * again. */
#pragma once

#include "kernels/sparse/rows.h"

/* For row i, weights[i] = damping / (the sum of its magnitudes), with the diagonal's sign. Under a
 * damping of 2, Jacobi with these converges for any definite matrix. reaches[i] is the root of the
 * largest magnitude off the diagonal, or 0 if the diagonal dominates so much that smoothing alone
 * will do.
 */
KERNEL_API cudaError_t weights_launch(sparse_rows a, double damping, void *weights, void *reaches,
                                      cudaStream_t stream);

/* Fills the columns and values of I - D^-1 F, which has A's row starts. F is A with its weak
 * entries moved to the diagonal; they get column -1. An entry is weak under `threshold` times the
 * geometric mean of the largest in its row and its column. */
KERNEL_API cudaError_t spreader_launch(sparse_rows a, const void *reaches, double threshold,
                                       double damping, kernel_csr spreader, cudaStream_t stream);

/* Sets roots[i] to 1 for a maximal set of rows that are three or more strong entries apart, and the
 * others to 0. `scratch` holds 2 * rows + 4 integers. */
KERNEL_API cudaError_t roots_launch(kernel_csr spreader, int32_t *roots, int32_t *scratch,
                                    cudaStream_t stream);

/* From the scanned roots, fills the matrix with a 1 in each row at its aggregate: that of the root
 * it is next to, or else of its strongest neighbour. A row with no strong entry gets column -1. */
KERNEL_API cudaError_t members_launch(kernel_csr spreader, const int32_t *roots, int32_t *scratch,
                                      kernel_csr members, cudaStream_t stream);

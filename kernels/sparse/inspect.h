/* One pass over a square CSR matrix that finds what a solver must know before it starts. */
#ifndef KERNELS_SPARSE_INSPECT_H
#define KERNELS_SPARSE_INSPECT_H

#include "kernels/launch.h"

/* Mirror entries that differ by at most this many round-offs count as equal: assembly leaves such
 * noise. */
#define SYMMETRY_ROUNDOFFS 16

/* Each is the first row with that fault, or NO_ROW. */
typedef struct csr_faults {
    uint32_t asymmetric_row, zero_diagonal_row;
} csr_faults;

#define NO_ROW UINT32_MAX

/* Symmetry is tested only if asked for, and the diagonal only if `inverse_diagonal` is there to be
 * filled. */
KERNEL_API cudaError_t csr_inspect_launch(kernel_csr a, bool test_symmetry, void *inverse_diagonal,
                                          csr_faults *faults, cudaStream_t stream);

#endif

/* Between dense, CSR and sliced ELLPACK storage. A conversion to a sparse format counts first; the
 * caller scans the counts into `to.row_starts`, makes sure of the room, and then fills. */
#pragma once

#include "kernels/launch.h"

/* `dense` is square, of type `to.type`. */
KERNEL_API cudaError_t dense_count_launch(const void *dense, kernel_csr to, cudaStream_t stream);
KERNEL_API cudaError_t dense_to_csr_launch(const void *dense, kernel_csr to, cudaStream_t stream);

KERNEL_API cudaError_t csr_to_dense_launch(kernel_csr from, kernel_type type, bool by_columns,
                                           void *dense, cudaStream_t stream);

KERNEL_API cudaError_t slices_count_launch(kernel_csr from, kernel_csr to, cudaStream_t stream);
KERNEL_API cudaError_t csr_to_slices_launch(kernel_csr from, kernel_csr to, cudaStream_t stream);

/* y = A x for a sliced_matrix with 32 slots. */
#pragma once

#include "kernels/spmv/slices.h"
#include "kernels/spmv/vectors.h"

KERNEL_API cudaError_t spmv_sliced_launch(sliced_matrix a, spmv_vectors vectors,
                                          cudaStream_t stream);

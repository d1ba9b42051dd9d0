/* y = A x by the row product of the solvers, kernels/sparse/rows.cuh. */
#pragma once

#include "kernels/sparse/rows.h"
#include "kernels/spmv/vectors.h"

KERNEL_API cudaError_t spmv_rows_launch(sparse_rows a, spmv_vectors vectors, cudaStream_t stream);

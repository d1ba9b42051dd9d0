/* A whole tridiagonal solve as one kernel: iterative refinement around parallel cyclic reduction,
 * which works in FP64 whatever the type, and does not pivot. */
#pragma once

#include "kernels/krylov/system.h"

/* Gives the blocks to launch, and the size of the workspace. */
KERNEL_API cudaError_t reduction_lay_out(kernel_csr a, int *blocks, size_t *bytes);

/* The matrix is in CSR, and the system has the vectors of METHOD_REFINEMENT. */
KERNEL_API cudaError_t reduction_launch(int blocks, solver_system system, solver_state initial,
                                        void *workspace, cudaStream_t stream);

/* Kernels in which a block of threads works on one matrix of any size, in bands of 16 rows. The
 * bands that shared memory cannot hold spill to a workspace, which is small enough to stay in the
 * L2 cache for all but the largest matrices. */
#pragma once

#include "kernels/dense/tiling.h"

typedef struct blocked_layout {
    const void *function;
    int blocks, threads;
    int bands_in_shared;
    size_t shared_bytes;
    size_t workspace_bytes; /* zero where nothing spills */
} blocked_layout;

typedef struct blocked_kernel {
    /* Errors are those of tiled_kernel.reserve. */
    cudaError_t (*lay_out)(dense_shape shape, int bands_per_warp, blocked_layout *out);

    /* The job's batch is at most that of the layout. */
    cudaError_t (*launch)(blocked_layout layout, dense_job job, void *workspace,
                          cudaStream_t stream);
} blocked_kernel;

/* Kernels over a batch of packed row-major n x n matrices, compiled for several ways of spreading a
 * matrix over threads. */
#pragma once

#include "kernels/launch.h"

/* A group of `threads` holds tile x tile elements in its registers. */
typedef struct square_tiling {
    kernel_type type;
    int tile, threads;
} square_tiling;

enum { MOST_DENSE_OPERANDS = 6 };

typedef struct dense_job {
    int n;
    int64_t batch;
    void *operands[MOST_DENSE_OPERANDS]; /* in the order that the kernel's header gives */
} dense_job;

typedef struct tiled_kernel {
    bool splits; /* a matrix may be larger than the tile */
    bool (*exists)(int tile, int threads);

    /* Call it once before launching. cudaErrorLaunchOutOfResources means that the tiling does not
     * fit the device, and cudaErrorNotSupported that the device lacks its instructions. */
    cudaError_t (*reserve)(square_tiling tiling);
    cudaError_t (*launch)(square_tiling tiling, dense_job job, cudaStream_t stream);
} tiled_kernel;

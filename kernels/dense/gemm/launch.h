/* The gemm kernels that size themselves from the case. Each takes a dense_job, whose operands are
 * a, b and c, and a gemm_tiles. */
#pragma once

#include "kernels/dense/tiling.h"

/* A number of tiles, with what it takes to divide by it quickly. */
typedef struct tile_count {
    unsigned count, reciprocal; /* 2^31 / count, rounded up */
} tile_count;

/* How C is cut up. A piece of work is one tile of one member. */
typedef struct gemm_tiles {
    int rows, columns; /* of each tile but the last in its direction */
    tile_count down, across;
    unsigned pieces;
} gemm_tiles;

typedef struct gemm_launch {
    const void *kernel;
    unsigned blocks, threads;
    size_t shared_bytes;
    gemm_tiles tiles;
} gemm_launch;

/* Chooses the launch for a shape, and readies its kernel. cudaErrorInvalidConfiguration means that
 * the kernel is not for this shape, cudaErrorLaunchOutOfResources that it does not fit the device,
 * and cudaErrorNotSupported that the device lacks its instructions. */
typedef cudaError_t gemm_planner(dense_shape shape, gemm_launch *launch);

#ifdef __CUDACC__
#include "kernels/occupancy.cuh"

// `architecture` is the least compute capability that the kernel needs, times ten.
inline cudaError_t reserve(const gemm_launch &launch, int architecture) {
    cudaFuncAttributes attributes;
    KERNEL_TRY(cudaFuncGetAttributes(&attributes, launch.kernel));
    if (attributes.ptxVersion < architecture) return cudaErrorNotSupported;
    return reserve_shared(launch.kernel, launch.shared_bytes);
}
#endif

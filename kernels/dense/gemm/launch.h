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
    int width;         /* the columns that the tiles cover; any others are the edge */
    tile_count down, across;
    tile_count round; /* the pieces that the device works on at once */
    unsigned shift;   /* how far a block moves within the round, from each to the next */
    unsigned pieces;
} gemm_tiles;

/* Nothing in it but tiles.pieces depends on the batch, so it serves a slice too. */
typedef struct gemm_launch {
    const void *kernel;
    unsigned threads;
    size_t shared_bytes;
    int members_each; /* of a block, for a kernel that takes them whole and has no tiles */
    gemm_tiles tiles;
} gemm_launch;

/* Fits the launch to a batch of at most the size that it was chosen for, and gives its blocks. */
static inline unsigned gemm_fit_batch(gemm_launch *launch, int64_t batch) {
    gemm_tiles *tiles = &launch->tiles;
    if (launch->members_each) return (unsigned)((batch - 1) / launch->members_each + 1);
    tiles->pieces = (unsigned)batch * tiles->down.count * tiles->across.count;
    return tiles->pieces < tiles->round.count ? tiles->pieces : tiles->round.count;
}

/* Chooses the launch for a shape, and readies its kernel. cudaErrorInvalidConfiguration means that
 * the kernel is not for this shape, cudaErrorLaunchOutOfResources that it does not fit the device,
 * and cudaErrorNotSupported that the device lacks its instructions. */
typedef cudaError_t gemm_planner(dense_shape shape, gemm_launch *launch);

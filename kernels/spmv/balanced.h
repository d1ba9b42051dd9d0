/* y = A x on CSR as it is, with the same work for every team of threads however long or empty the
 * rows are.
 *
 * Write each row's entries and then a mark for its end, row after row. A tile is an equal share of
 * that list, as in merge-path SpMV. A cut that falls in a short row moves back to its start, so
 * only long rows are split among tiles. A second kernel adds their parts, in a fixed order. */
#pragma once

#include "kernels/spmv/vectors.h"

/* The first row that does not end before a tile, and the tile's first entry. */
typedef struct tile_start {
    int32_t row, entry;
} tile_start;

typedef struct split_row {
    int32_t row, first_tile, last_tile;
} split_row;

typedef struct tiled_matrix {
    kernel_csr csr;
    int32_t nonzeros, tiles, split_count;
    int threads, share, longest_whole; /* of a tile: its items, and the longest row not split */
    bool overlaps;                     /* a kernel can start before the last has ended */
    tile_start *starts;                /* one for each tile, and one more */
    split_row *splits;                 /* room for one for each tile */
    /* Two bundles for each tile and bundle: of a row that goes on past it, and of one that ends. */
    void *partial_sums;
    /* If not NULL, there is one vector, and a column c below zero stands for element ~c of these.
     */
    const void *popular;
    int32_t popular_count, sharing_blocks;
} tiled_matrix;

/* Given the matrix's type and sizes, `threads`, which is 128 or 256, and the most that
 * `popular_count` will be, it sets the sizes of the tiles and of the launch. It gives
 * cudaErrorLaunchOutOfResources if that many do not fit in shared memory. */
KERNEL_API cudaError_t tiles_lay_out(tiled_matrix *a);

/* It adds the number of split rows to *split_count, which must be zero. */
KERNEL_API cudaError_t tiles_cut_launch(tiled_matrix a, int32_t *split_count, cudaStream_t stream);

KERNEL_API cudaError_t spmv_balanced_launch(tiled_matrix a, spmv_vectors vectors,
                                            cudaStream_t stream);

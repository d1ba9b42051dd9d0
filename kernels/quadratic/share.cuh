// Which vectors a launch takes, and which part of the table falls to each of its blocks.
#pragma once

#include "kernels/quadratic/forms.h"
#include "kernels/quadratic/split.h"

__device__ inline int chosen_count(const forms &f, const vector_choice &choice) {
    return choice.list ? *choice.count : static_cast<int>(f.vectors);
}

__device__ inline int64_t chosen_vector(const vector_choice &choice, int64_t place) {
    return choice.list ? choice.list[place] : place;
}

struct BlockShare {
    int vectors, splits; // of the whole launch
    int vector_tile, split;
    int first_tile, tiles; // of matrices: a block with nothing to do has none
};

// The grid is vector_tiles x splits, for all the vectors. Given a list, its blocks are dealt again,
// so that a few vectors still keep the device busy.
__device__ inline BlockShare block_share(const forms &f, const table_split &split,
                                         const vector_choice &choice, int tile_vectors) {
    BlockShare share{chosen_count(f, choice),
                     split.splits,
                     static_cast<int>(blockIdx.x),
                     static_cast<int>(blockIdx.y),
                     0,
                     0};
    int each = split.tiles_each;
    if (choice.list) {
        if (share.vectors == 0) return share;
        const unsigned vector_tiles = (share.vectors + tile_vectors - 1) / tile_vectors,
                       block = blockIdx.y * gridDim.x + blockIdx.x,
                       most = min(gridDim.x * gridDim.y / vector_tiles, unsigned{MOST_SPLITS});
        each = (split.matrix_tiles + most - 1) / most;
        share.splits = (split.matrix_tiles + each - 1) / each;
        share.vector_tile = block % vector_tiles;
        share.split = block / vector_tiles;
    }
    share.first_tile = share.split * each;
    share.tiles = min(each, split.matrix_tiles - share.first_tile);
    return share;
}

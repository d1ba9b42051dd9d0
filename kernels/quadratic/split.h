/* How a kernel's blocks share the table: each takes a tile of vectors, and a run of tiles of
 * matrices. */
#pragma once

#include "kernels/launch.h"

/* This bounds the partial results for each vector, so that memory does not grow with the table. */
enum { MOST_SPLITS = 128 };

typedef struct table_split {
    int vector_tiles, matrix_tiles;
    int splits, tiles_each;
} table_split;

/* Limits a launch to the vectors that an earlier kernel listed on the device. Null means all. */
typedef struct vector_choice {
    const int32_t *count, *list;
} vector_choice;

/* The split that ends soonest, with `at_once` blocks running, if starting a block costs `start`
 * halves of a tile. */
static inline table_split split_table(int64_t vector_tiles, int64_t matrix_tiles, int at_once,
                                      int start) {
    table_split best = {(int)vector_tiles, (int)matrix_tiles, 1, (int)matrix_tiles};
    int64_t least = INT64_MAX;
    for (int64_t splits = 1; splits <= MOST_SPLITS && splits <= matrix_tiles; splits++) {
        const int64_t each = (matrix_tiles + splits - 1) / splits,
                      waves = (vector_tiles * splits + at_once - 1) / at_once,
                      cost = waves * (2 * each + start);
        if (cost >= least || (splits - 1) * each >= matrix_tiles) continue;
        least = cost;
        best.splits = (int)splits;
        best.tiles_each = (int)each;
    }
    return best;
}

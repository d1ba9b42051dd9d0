/* Both substitutions with a multifrontal factorisation, as one list of small dense products.
 *
 * They work on one vector of 3n slots: the right-hand side, what the forward substitution makes of
 * it, and the solution. A tile multiplies some slots by a block of a front, and adds the result to
 * others. It may start once enough earlier tiles have counted themselves done. So the whole solve
 * is one kernel, and a tile waits for its own part of the tree alone. */
#pragma once

#include "kernels/launch.h"

/* A row is shared by 2^lane_bits threads, and each has up to TILE_STEPS of its entries. */
enum { TILE_THREADS = 128, TILE_STEPS = 16, TILE_WIDEST = 128 };

/* Several right-hand sides go in groups of so many, and a slot then holds a value for each of a
 * group. Every group has slots and counters of its own. */
enum { TILE_GROUP = 8 };

KERNEL_INLINE int substitution_groups(int columns) { return (columns - 1) / TILE_GROUP + 1; }

typedef struct tile {
    int64_t first_value;
    int32_t first_input, first_output; /* in `slots` */
    int32_t waits_on, waits_for;       /* a counter, and the count that it must reach */
    int32_t counts_in;
    uint8_t rows, columns, lane_bits, steps;
} tile;

/* Where an entry is among the tile's values. A step's are together, in the order of the threads. */
KERNEL_INLINE int tile_place(const tile *t, int row, int column) {
    const int step = column >> t->lane_bits, lane = column - (step << t->lane_bits);
    return ((step * t->rows + row) << t->lane_bits) + lane;
}

KERNEL_INLINE int tile_size(const tile *t) { return t->steps * t->rows << t->lane_bits; }

/* Where one of A's rows or columns is in its third of the slots, and how it was scaled. */
typedef struct slot_source {
    double scale;
    int64_t index;
} slot_source;

typedef struct substitution {
    int32_t n, tile_count, counter_count;
    bool has_single_values;
    const tile *tiles; /* each after those that it waits for */
    const void *values;
    const int32_t *slots;
    const slot_source *rows, *columns; /* for each slot of the first third, and of the last */
    double *work;                      /* the slots' contents, for each group */
    int32_t *counters;                 /* on the device: one for tickets, then each group's */
} substitution;

/* x = inv(A) b, for vectors that lie end to end. The order of its sums varies, and so may the last
 * bits of x. */
KERNEL_API cudaError_t substitution_launch(substitution s, kernel_type type, int columns,
                                           const void *b, void *x, cudaStream_t stream);

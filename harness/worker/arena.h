/* The operands that candidates get, in the case's home, each array between two guard bands. */
#pragma once

#include "harness/worker/gpu.h"
#include "harness/worker/inputs.h"

typedef struct arena_array {
    int operand;
    gt_part part;
    gt_role role;
    char *block; /* guard, contents, guard */
    size_t bytes;
    uint64_t hash; /* of an input on the device, as loaded */
} arena_array;

typedef struct arena {
    const gpu *card;
    const inputs *originals;
    gt_home home;
    int round; /* the one loaded */
    gt_operand operands[GT_MAX_OPERANDS];
    arena_array arrays[GT_MAX_OPERANDS * GT_PARTS];
    int array_count;
} arena;

/* `out` needs closing even after a failure. */
gt_status arena_open(arena *out, const gpu *card, const inputs *originals, gt_home home,
                     gt_error *error);
gt_status arena_close(arena *self, gt_error *error);

/* Puts a round's inputs in place, always at the same addresses, and renews the guards. */
gt_status arena_load(arena *self, int round, gt_error *error);

/* Restores the inputs that a run overwrites, and fills the outputs with NaN if asked. */
gt_status arena_reset(const arena *self, bool poison, gt_error *error);

/* Makes the next step start from cold caches. */
gt_status arena_flush(const arena *self, bool on_cpu, gt_error *error);

/* GT_WRONG if a guard band or a read-only input has changed. */
gt_status arena_verify(const arena *self, gt_error *error);

/* For an arena on the device: hashes the outputs into a slot, in stream order, and reads every
 * slot. */
gt_status arena_queue_hash(const arena *self, int slot, gt_error *error);
gt_status arena_read_hashes(const arena *self, uint64_t out[HASH_SLOTS], gt_error *error);

/* Copies the outputs to source->answer. */
gt_status arena_fetch(const arena *self, gt_error *error);

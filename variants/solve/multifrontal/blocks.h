/* Host arrays that are freed together. The plan's own memory will not do here, since threads
 * allocate at once and an analysis may outlast a prepare. */
#pragma once

#include <gputune/status.h>
#include <stdbool.h>
#include <stddef.h>

/* It starts zeroed, and belongs to one thread. */
typedef struct blocks {
    struct block *last;
    bool has_failed;
} blocks;

/* Zeroed memory, or NULL. So take several arrays, and then ask blocks_status once. */
void *blocks_take(blocks *from, size_t count, size_t size);
#define TAKE(from, count, type) ((type *)blocks_take((from), (size_t)(count), sizeof(type)))

static inline gt_status blocks_status(const blocks *from, gt_error *error) {
    return from->has_failed ? GT_FAIL(error, GT_NO_MEMORY, "out of host memory for the factors")
                            : GT_OK;
}

void blocks_clear(blocks *all);

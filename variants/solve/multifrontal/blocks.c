#include "variants/solve/multifrontal/blocks.h"

#include <stdlib.h>

struct block {
    struct block *before;
    max_align_t contents[];
};

void *blocks_take(blocks *from, size_t count, size_t size) {
    struct block *added = calloc(1, sizeof *added + count * size);
    from->has_failed |= !added;
    if (!added) return NULL;
    added->before = from->last;
    from->last = added;
    return added->contents;
}

void blocks_clear(blocks *all) {
    for (struct block *each = all->last, *before = NULL; each; each = before) {
        before = each->before;
        free(each);
    }
    *all = (blocks){0};
}

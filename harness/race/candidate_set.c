#include "harness/race/candidate_set.h"

#include "harness/util/alloc.h"

#include <stdlib.h>

/* The slot that has the candidate, or the empty one where it belongs. */
static size_t *slot_of(const candidate_set *set, const gt_candidate *candidate) {
    uint64_t hash = 0;
    for (int i = 0, count = variant_param_count(candidate->variant); i < count; i++)
        hash = (hash + (uint64_t)candidate->choice[i] + 1) * 0x9E3779B97F4A7C15U;
    for (size_t i = hash >> 32U;; i++) {
        size_t *slot = &set->slots[i & (set->slot_count - 1)];
        if (!*slot || gt_candidate_equals(&set->items[*slot - 1], candidate)) return slot;
    }
}

size_t candidate_set_find(const candidate_set *set, const gt_candidate *candidate) {
    const size_t found = set->count ? *slot_of(set, candidate) : 0;
    return found ? found - 1 : set->count;
}

static void grow(candidate_set *set) {
    free(set->slots);
    set->slot_count = set->slot_count ? 4 * set->slot_count : 64;
    set->slots = xcalloc(set->slot_count, sizeof *set->slots);
    for (size_t i = 0; i < set->count; i++) *slot_of(set, &set->items[i]) = i + 1;
}

bool candidate_set_add(candidate_set *set, const gt_candidate *candidate) {
    if (2 * set->count >= set->slot_count) grow(set);
    size_t *slot = slot_of(set, candidate);
    if (*slot) return false;
    *PUSH(set->items, set->count) = *candidate;
    *slot = set->count;
    return true;
}

void candidate_set_clear(candidate_set *set) {
    FREE_EACH(set->items, set->slots);
    *set = (candidate_set){0};
}

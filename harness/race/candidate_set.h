/* Candidates of one variant, in the order in which they were added, with a hash table over them. */
#pragma once

#include "harness/library/core/candidate.h"

typedef struct candidate_set {
    gt_candidate *items;
    size_t count;
    size_t *slots; /* an item's index plus one, or zero */
    size_t slot_count;
} candidate_set;

/* Its index, or `count`. */
size_t candidate_set_find(const candidate_set *set, const gt_candidate *candidate);

/* Adds it unless it is there, and says whether it did. */
bool candidate_set_add(candidate_set *set, const gt_candidate *candidate);

void candidate_set_clear(candidate_set *set);

/* Chooses which candidates to try in a space too large to try them all: a seeded random spread,
 * then steps along one parameter at a time from the best so far. It measures nothing itself. */
#pragma once

#include "harness/library/core/space.h"

enum { MOST_PROPOSED = 16 };

typedef struct visit {
    gt_candidate candidate;
    double score_s; /* infinite if it is not ok, or is still to be measured */
    bool is_explored;
} visit;

typedef struct search {
    int rank;            /* of its variant, in the fixed order */
    param_space *spaces; /* all of one variant; it searches their union */
    size_t space_count;
    size_t quota; /* how many candidates to have seen in the end */
    uint64_t seed, draws;
    int param; /* the next to step along */
    visit *visits;
    size_t count;
} search;

bool search_covers(const search *s, const gt_candidate *candidate);

bool search_has_seen(const search *s, const gt_candidate *candidate);

/* Adds a candidate that it covers, or changes its score. */
void search_note(search *s, const gt_candidate *candidate, double score_s);

/* Gives the next few candidates to measure, and notes them; none once the quota is met. */
size_t search_propose(search *s, gt_candidate out[MOST_PROPOSED]);

void search_clear(search *s);

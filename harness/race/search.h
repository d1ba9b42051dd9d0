/* Chooses which candidates to try in a space too large to try them all: a seeded random spread,
 * then batches of those that a model of the scores so far expects to gain the most. It measures
 * nothing itself. */
#pragma once

#include "harness/library/core/space.h"
#include "harness/race/candidate_set.h"
#include "harness/race/search_features.h"

enum { MOST_PROPOSED = 16 };

/* Set the first five fields, and zero the rest. */
typedef struct search {
    int rank;            /* of its variant, in the fixed order */
    param_space *spaces; /* all of one variant; it searches their union */
    size_t space_count;
    size_t quota; /* how many candidates to have seen in the end */
    uint64_t seed;

    uint64_t draws;
    candidate_set seen;
    double *scores_s; /* of each seen: infinite if it is not ok, and NaN if it was only proposed */
    size_t count;
    candidate_set listed; /* allowed candidates, where random draws find too few */
    bool has_listed;
    feature_list features;
    float *log_weights; /* what the model has learnt about them */
} search;

bool search_covers(const search *s, const gt_candidate *candidate);

bool search_has_seen(const search *s, const gt_candidate *candidate);

/* Adds a candidate that it covers, or changes its score, which is infinite if it is not ok. */
void search_note(search *s, const gt_candidate *candidate, double score_s);

/* Gives the next few candidates to measure, and counts them as seen; none once the quota is met. */
size_t search_propose(search *s, gt_candidate out[MOST_PROPOSED]);

void search_clear(search *s);

/* The candidates of one variant that a pattern names. */
#pragma once

#include "harness/library/core/candidate.h"

typedef struct param_space {
    /* The pinned values; and for the other parameters, where a walk starts and wraps round. */
    gt_candidate origin;
    param_set pinned;
} param_space;

/* False if the glob does not name the variant, or it lacks a pinned value. */
bool space_of(const gt_variant *variant, const char *pattern, param_space *out);

/* Whether the candidate has the pinned values, and its constraint allows it. */
bool space_holds(const param_space *space, const gt_candidate *candidate);

/* Walks what the space holds, always in the same order. False when there is no more. */
bool space_first(const param_space *space, gt_candidate *out);
bool space_next(const param_space *space, gt_candidate *candidate);

/* After either gave false: GT_OK if there was no more, and an error if it gave up. */
gt_status space_walk_status(const param_space *space, const gt_candidate *last, gt_error *error);

/* How many candidates of one variant are tried in turn for any that works. */
enum { MOST_TRIED_IN_TURN = 4096 };

/* How many values a parameter has. */
int space_values(const gt_variant *variant, int param);

/* For a pattern that matches no candidate: if its glob names this variant, says which pin is at
 * fault. */
bool space_explain_mismatch(const gt_variant *variant, const char *pattern, gt_error *error);

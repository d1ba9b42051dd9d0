/* The candidates of one variant that a pattern names. */
#ifndef HARNESS_LIBRARY_CORE_SPACE_H
#define HARNESS_LIBRARY_CORE_SPACE_H

#include <gputune/variant.h>

typedef struct param_space {
    gt_candidate origin; /* the pinned values, and the first of every other parameter */
    unsigned pinned;     /* a bit for each parameter */
} param_space;

/* False if the glob does not name the variant, or it lacks a pinned value. */
bool space_of(const gt_variant *variant, const char *pattern, param_space *out);

/* Whether the candidate has the pinned values, and its constraint allows it. */
bool space_holds(const param_space *space, const gt_candidate *candidate);

/* Walks what the space holds, in the fixed order. False when there is no more. */
bool space_first(const param_space *space, gt_candidate *out);
bool space_next(const param_space *space, gt_candidate *candidate);

/* How many values a parameter has; 0 past the last parameter. */
int space_values(const gt_variant *variant, int param);

/* For a pattern that matches no candidate: if its glob names this variant, says which pin is at
 * fault. */
bool space_explain_mismatch(const gt_variant *variant, const char *pattern, gt_error *error);

#endif

/* The candidates of one variant that a pattern names. Internal: shared by the library and the
 * program. */
#ifndef HARNESS_CORE_SPACE_H
#define HARNESS_CORE_SPACE_H

#include <gputune/variant.h>

typedef struct gt_space {
    gt_candidate origin; /* the pinned values, and the first of every other parameter */
    unsigned pinned;     /* a bit for each parameter */
} gt_space;

/* False if the glob does not name the variant, or it lacks a pinned value. */
bool gt_space_of(const gt_variant *variant, const char *pattern, gt_space *out);

/* Whether the candidate has the pinned values, and its constraint allows it. */
bool gt_space_holds(const gt_space *space, const gt_candidate *candidate);

/* Walks what the space holds, in the fixed order. False when there is no more. */
bool gt_space_first(const gt_space *space, gt_candidate *out);
bool gt_space_next(const gt_space *space, gt_candidate *candidate);

/* How many values a parameter has; 0 past the last parameter. */
int gt_space_values(const gt_variant *variant, int param);

/* For a pattern that matches no candidate: if its glob names this variant, says which pin is at
 * fault. */
bool space_explain_mismatch(const gt_variant *variant, const char *pattern, gt_error *error);

#endif

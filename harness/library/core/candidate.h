/* A variant's parameters. */
#ifndef HARNESS_LIBRARY_CORE_CANDIDATE_H
#define HARNESS_LIBRARY_CORE_CANDIDATE_H

#include <gputune/variant.h>

int variant_param_count(const gt_variant *variant);

/* -1 if it has none of that name. */
int variant_param_index(const gt_variant *variant, const char *name);

/* Whether a table may name a variant with these flags: not if it allocates in run, or can be wrong
 * without saying so. */
static inline bool variant_is_dispatched(unsigned flags) {
    return !(flags & (GT_ALLOCATES_IN_RUN | GT_HEURISTIC));
}

#endif

/* How to measure. The command line's settings override a section's. */
#pragma once

#include "harness/library/core/sweep_case.h"
#include "harness/util/alloc.h"

#include <gputune/registry.h>

enum { MOST_SEARCHED = 100000 };

typedef struct settings {
    strings variants; /* patterns; none means all */
    double timeout;   /* 0 if not given */
    bool power;       /* measure it for every GPU candidate */
    int64_t search;   /* the most candidates of one variant to try; 0 if not given */
    bool has_seed;
    int64_t seed;
} settings;

extern const char *const setting_names[]; /* ends with NULL */

/* Gives GT_DECLINED for a name that is not among those. */
gt_status settings_set(settings *into, const char *name, const char *text, gt_error *error);

static inline int64_t settings_seed(const settings *of) {
    return of->has_seed ? of->seed : DEFAULT_SEED;
}

/* `over` where it is given, else `own`, else the default; but `search` may stay 0. The patterns are
 * shared with one of the two. */
settings settings_combine(const settings *over, const settings *own);

/* The one pattern that is no glob: a case's standing winner. */
#define WINNER_PATTERN "winner"

/* Refuses a pattern that names no candidate of the operation. */
gt_status pattern_check(const gt_registry *registry, const gt_op *op, const char *pattern,
                        gt_error *error);

/* Rows that were not ok, or have a warning, grouped by why. */
#pragma once

#include "harness/store/results.h"

/* They have one status, and reasons that differ at most in their figures. All duplicates are one
 * group. */
typedef struct reason_group {
    size_t *members; /* indices into the rows, in order */
    size_t count;
    bool is_verbatim; /* their reasons do not differ at all */
} reason_group;

typedef struct reason_groups {
    reason_group *items; /* in the order of their first members */
    size_t count;
} reason_groups;

reason_groups reason_groups_of(const result *const *rows, size_t count);
void reason_groups_clear(reason_groups *groups);

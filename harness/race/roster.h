/* From patterns to checked entrants, for the commands that hold no race. */
#ifndef HARNESS_RACE_ROSTER_H
#define HARNESS_RACE_ROSTER_H

#include "harness/core/space.h"
#include "harness/race/steps.h"

typedef struct spaces {
    gt_space *items;
    size_t count;
} spaces;

/* Adds what the pattern names in each variant of the operation. */
void spaces_add(spaces *list, const gt_registry *registry, const gt_op *op, const char *pattern);

/* Qualifies the space's candidates in turn, adding them to `tried`, until one passes. Its plan
 * stays alive. One that was tried before is not tried again. *passed is NULL if none does. */
gt_status roster_find(const track *on, const gt_space *space, entrants *tried, entrant **passed,
                      gt_error *error);

#endif

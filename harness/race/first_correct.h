/* Resolves --variants patterns to candidates and finds one that passes its check, for the commands
 * that need an answer and no ranking. */
#pragma once

#include "harness/library/core/space.h"
#include "harness/race/steps.h"

typedef struct space_list {
    param_space *items;
    size_t count;
} space_list;

/* Adds what the pattern names in each variant of the operation. */
void space_list_add(space_list *list, const gt_registry *registry, const gt_op *op,
                    const char *pattern);

/* Qualifies the space's candidates in turn, adding them to `tried`, until one passes. Its plan
 * stays alive. One that was tried before is not tried again. *passed is NULL if none does. */
gt_status find_first_correct(const step_context *on, const param_space *space, trial_list *tried,
                             trial **passed, gt_error *error);

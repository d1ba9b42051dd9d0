/* Resolves --variants patterns to candidates and finds one that passes its check, for the commands
 * that need an answer and no ranking. */
#pragma once

#include "harness/library/core/space.h"
#include "harness/library/core/sweep_case.h"
#include "harness/race/steps.h"

typedef struct space_list {
    param_space *items;
    size_t count;
} space_list;

/* Adds what the pattern names in each variant of the operation. */
void space_list_add(space_list *list, const gt_registry *registry, const gt_op *op,
                    const char *pattern);

/* Sorts the spaces from `first` on, by the promise of their first candidates. */
void space_list_sort(space_list *list, size_t first, const sweep_case *item);

/* Qualifies the space's candidates in turn, adding them to `tried`, until one passes. Its plan
 * stays alive. One that was tried before is not tried again, and one that is not converging gives
 * up as hopeless. *passed is NULL if none passes. */
gt_status find_first_correct(const step_context *on, const param_space *space, trial_list *tried,
                             trial **passed, gt_error *error);

/* Qualifies a hopeless one again, and lets it go on to its end. */
gt_status try_to_the_end(const step_context *on, trial *t, gt_error *error);

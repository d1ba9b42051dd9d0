#include "harness/race/first_correct.h"

void space_list_add(space_list *list, const gt_registry *registry, const gt_op *op,
                    const char *pattern) {
    const gt_variant *variant = NULL;
    param_space space;
    for (int i = 0; (variant = gt_registry_variant(registry, op, i)); i++)
        if (space_of(variant, pattern, &space)) *PUSH(list->items, list->count) = space;
}

gt_status find_first_correct(const step_context *on, const param_space *space, trial_list *tried,
                             trial **passed, gt_error *error) {
    gt_candidate next;
    *passed = NULL;
    int count = 0;
    for (bool more = space_first(space, &next); more && count++ < MOST_TRIED_IN_TURN;
         more = space_next(space, &next)) {
        trial *t = trials_find(tried, &next);
        if (!t) GT_TRY(step_qualify(on, t = trials_add(tried, &next, 0), NULL, error));
        if (t->status == OUTCOME_OK)
            *passed = t;
        else
            GT_TRY(step_drop(on, t, error));
        if (*passed || t->cause == CAUSE_NO_GPU) break;
    }
    return space_walk_status(space, &next, error);
}

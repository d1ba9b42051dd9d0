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
        trial *e = trials_find(tried, &next);
        if (!e) GT_TRY(step_qualify(on, e = trials_add(tried, &next, 0), NULL, error));
        if (e->status == OUTCOME_OK)
            *passed = e;
        else
            GT_TRY(step_drop(on, e, error));
        if (*passed || e->cause == CAUSE_NO_GPU) break;
    }
    return space_walk_status(space, &next, error);
}

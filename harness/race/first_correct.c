#include "harness/race/first_correct.h"

#include <limits.h>
#include <math.h>

void space_list_add(space_list *list, const gt_registry *registry, const gt_op *op,
                    const char *pattern) {
    const gt_variant *variant = NULL;
    param_space space;
    for (int i = 0; (variant = gt_registry_variant(registry, op, i)); i++)
        if (space_of(variant, pattern, &space)) *PUSH(list->items, list->count) = space;
}

static int promise_of(const param_space *space, const sweep_case *item) {
    gt_candidate first;
    return space_first(space, &first) ? case_promise(item, &first) : INT_MIN;
}

void space_list_sort(space_list *list, size_t first, const sweep_case *item) {
    /* By insertion, which keeps equals in their order. */
    for (size_t i = first + 1; i < list->count && gt_case_op(item->spec)->promise; i++) {
        const param_space moved = list->items[i];
        size_t at = i;
        for (; at > first && promise_of(&list->items[at - 1], item) < promise_of(&moved, item);
             at--)
            list->items[at] = list->items[at - 1];
        list->items[at] = moved;
    }
}

gt_status find_first_correct(const step_context *on, const param_space *space, trial_list *tried,
                             trial **passed, gt_error *error) {
    const time_limits limits = {INFINITY, INFINITY, INFINITY};
    gt_candidate next;
    *passed = NULL;
    int count = 0;
    for (bool more = space_first(space, &next); more && count++ < MOST_TRIED_IN_TURN;
         more = space_next(space, &next)) {
        trial *t = trials_find(tried, &next);
        if (!t) GT_TRY(step_qualify(on, t = trials_add(tried, &next, 0), &limits, error));
        if (t->status == OUTCOME_OK)
            *passed = t;
        else
            GT_TRY(step_drop(on, t, error));
        if (*passed || t->cause == CAUSE_NO_GPU) break;
    }
    return space_walk_status(space, &next, error);
}

gt_status try_to_the_end(const step_context *on, trial *t, gt_error *error) {
    trial_reinstate(t);
    GT_TRY(step_qualify(on, t, NULL, error));
    return t->status == OUTCOME_OK ? GT_OK : step_drop(on, t, error);
}

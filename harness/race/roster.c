#include "harness/race/roster.h"

void spaces_add(spaces *list, const gt_registry *registry, const gt_op *op, const char *pattern) {
    const gt_variant *variant = NULL;
    gt_space space;
    for (int i = 0; (variant = gt_registry_variant(registry, op, i)); i++)
        if (gt_space_of(variant, pattern, &space)) *PUSH(list->items, list->count) = space;
}

gt_status roster_find(const track *on, const gt_space *space, entrants *tried, entrant **passed,
                      gt_error *error) {
    gt_candidate next;
    *passed = NULL;
    for (bool more = gt_space_first(space, &next); more && !*passed;
         more = gt_space_next(space, &next)) {
        entrant *e = entrants_find(tried, &next);
        if (!e) GT_TRY(step_qualify(on, e = entrants_add(tried, &next, 0), NULL, error));
        if (e->status == OUTCOME_OK)
            *passed = e;
        else
            GT_TRY(step_drop(on, e, error));
        if (e->cause == CAUSE_NO_GPU) break;
    }
    return GT_OK;
}

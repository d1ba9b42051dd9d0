#include "harness/results/trial.h"

#include "harness/util/alloc.h"

#include <math.h>
#include <stdlib.h>

trial *trials_add(trial_list *list, const gt_candidate *candidate, int rank) {
    trial *added = xcalloc(1, sizeof *added);
    *PUSH(list->items, list->count) = added;
    *added = (trial){.candidate = *candidate,
                     .rank = rank,
                     .limit_s = NAN,
                     .first_s = NAN,
                     .verdict = {.error = NAN, .tolerance = NAN},
                     .score = estimate_of(NULL, 0),
                     .prepare_s = NAN,
                     .run_s = NAN,
                     .host_share = NAN,
                     .host_pace_s = NAN};
    char name[GT_CANDIDATE_NAME_SIZE];
    gt_candidate_name(candidate, name);
    added->name = xstrdup(name);
    return added;
}

trial *trials_find(const trial_list *list, const gt_candidate *candidate) {
    for (size_t i = 0; i < list->count; i++)
        if (gt_candidate_equals(&list->items[i]->candidate, candidate)) return list->items[i];
    return NULL;
}

void trials_remove(trial_list *list, size_t index) {
    trial *gone = list->items[index];
    FREE_EACH(gone->name, gone->reason, gone->samples, gone);
    for (list->count--; index < list->count; index++) list->items[index] = list->items[index + 1];
}

void trials_clear(trial_list *list) {
    while (list->count) trials_remove(list, list->count - 1);
    free(list->items);
    list->items = NULL;
}

static int in_fixed_order(const void *left, const void *right) {
    const trial *a = *(trial *const *)left, *b = *(trial *const *)right;
    int order = a->rank - b->rank;
    for (int i = 0; i < GT_MAX_PARAMS && order == 0; i++)
        order = a->candidate.choice[i] - b->candidate.choice[i];
    return order;
}

void trials_sort(trial_list *list) {
    if (list->count) qsort(list->items, list->count, sizeof(trial *), in_fixed_order);
}

void trial_reject(trial *t, outcome status, cause why, const char *reason) {
    char *kept = xstrdup(reason);
    free(t->reason);
    t->status = status;
    t->cause = why;
    t->reason = kept;
    t->score = estimate_of(NULL, 0);
}

void trial_reinstate(trial *t) { trial_reject(t, OUTCOME_OK, CAUSE_NONE, NULL); }

#include "harness/profile/subjects.h"

#include "harness/worker/profiler.h"

/* Enough time for the samples, and a run that is captured only once. */
static const double SAMPLING_S = 0.2, LONG_RUN_S = 0.5;

static void say_why(const entrant *e) {
    fprintf(stderr, "%s %s: %s\n", e->name, outcome_name(e->status), e->reason);
}

/* Takes out, with the reason, those that are no longer ok. */
static gt_status keep_ok(const track *on, entrants *list, gt_error *error) {
    for (size_t i = 0; i < list->count;) {
        if (list->items[i]->status == OUTCOME_OK) {
            i++;
            continue;
        }
        say_why(list->items[i]);
        GT_TRY(step_drop(on, list->items[i], error));
        entrants_remove(list, i);
    }
    return GT_OK;
}

static bool best_known(const gt_space *space, const case_results *known, gt_space *out) {
    gt_candidate candidate;
    for (size_t i = 0; i < known->count; i++)
        if (known->rows[i].ok && gt_space_of(space->origin.variant, known->rows[i].name, out) &&
            gt_space_first(out, &candidate) && gt_space_holds(space, &candidate))
            return true;
    return false;
}

static gt_status choose_one(const track *on, const gt_space *space, const case_results *known,
                            entrants *tried, entrants *out, gt_error *error) {
    const size_t before = tried->count;
    entrant *passed = NULL;
    gt_space best;
    if (best_known(space, known, &best)) GT_TRY(roster_find(on, &best, tried, &passed, error));
    if (!passed) GT_TRY(roster_find(on, space, tried, &passed, error));
    if (!passed && tried->count > before) say_why(tried->items[tried->count - 1]);
    if (!passed || entrants_find(out, &passed->candidate)) return GT_OK;
    GT_TRY(step_drop(on, passed, error));
    entrant *chosen = entrants_add(out, &passed->candidate, 0);
    chosen->verdict = passed->verdict;
    chosen->first_s = passed->first_s;
    chosen->out_of_order = passed->out_of_order;
    return GT_OK;
}

gt_status subjects_choose(const track *on, const spaces *named, const case_results *known,
                          entrants *out, gt_error *error) {
    entrants tried = {0};
    gt_status status = GT_OK;
    for (size_t i = 0; i < named->count && status == GT_OK; i++)
        status = choose_one(on, &named->items[i], known, &tried, out, error);
    entrants_clear(&tried);
    return status;
}

gt_status subjects_time(const track *on, entrants *chosen, gt_error *error) {
    for (size_t i = 0; i < chosen->count; i++) {
        entrant *e = chosen->items[i];
        while (e->status == OUTCOME_OK && e->sample_count < FEWEST_FOR_CONFIDENCE &&
               e->sampling_s < SAMPLING_S)
            GT_TRY(step_sample(on, e, error));
        GT_TRY(step_recheck(on, e, false, error));
        entrant_conclude(e);
        GT_TRY(step_drop(on, e, error));
    }
    return keep_ok(on, chosen, error);
}

gt_status subjects_capture(const track *on, entrants *chosen, const char *case_key, int runs,
                           gt_error *error) {
    const session *worker = on->session;
    for (size_t i = 0; i < chosen->count; i++) GT_TRY(step_warm(on, chosen->items[i], error));
    GT_TRY(keep_ok(on, chosen, error));
    GT_TRY(profiler_start(&worker->environment, case_key, worker->seed, error));
    for (size_t i = 0; i < chosen->count; i++)
        for (int run = chosen->items[i]->first_s > LONG_RUN_S ? runs - 1 : 0; run < runs; run++)
            GT_TRY(step_capture(on, chosen->items[i], error));
    GT_TRY(profiler_stop(&worker->environment, error));
    return keep_ok(on, chosen, error);
}

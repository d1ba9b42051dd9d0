#include "harness/drivers/profile/targets.h"

#include "harness/util/clock.h"
#include "harness/worker/profiler.h"

#include <math.h>

enum { ROUGH_SAMPLES = 3 };

/* Enough time for a candidate's samples, and for trying a variant's other candidates. */
static const double SAMPLING_S = 0.2, CHOOSING_S = 1;

/* A run that is captured only once. */
static const double LONG_RUN_S = 0.5;

static void say_why(const trial *e) {
    fprintf(stderr, "%s %s: %s\n", e->name, outcome_name(e->status), e->reason);
}

/* Takes out, with the reason, those that are no longer ok. */
static gt_status keep_ok(const step_context *on, trial_list *list, gt_error *error) {
    for (size_t i = 0; i < list->count;) {
        if (list->items[i]->status == OUTCOME_OK) {
            i++;
            continue;
        }
        say_why(list->items[i]);
        GT_TRY(step_drop(on, list->items[i], error));
        trials_remove(list, i);
    }
    return GT_OK;
}

static bool best_known(const param_space *space, const case_results *known, gt_candidate *out) {
    param_space own;
    for (size_t i = 0; i < known->count; i++)
        if (known->rows[i].ok && space_of(space->origin.variant, known->rows[i].name, &own) &&
            space_first(&own, out) && space_holds(space, out))
            return true;
    return false;
}

/* Checks it, and if it has rivals, gives it a rough score. */
static gt_status time_roughly(const step_context *on, trial *e, bool has_rivals, gt_error *error) {
    GT_TRY(step_qualify(on, e, NULL, error));
    for (int i = 0; has_rivals && i < ROUGH_SAMPLES && e->sampling_s < SAMPLING_S; i++)
        GT_TRY(step_sample(on, e, error));
    trial_assess(e, session_reuse(on->session));
    return step_drop(on, e, error);
}

static gt_status find_best(const step_context *on, const param_space *space,
                           const case_results *known, trial_list *tried, const trial **best,
                           gt_error *error) {
    gt_candidate next;
    if (best_known(space, known, &next)) {
        GT_TRY(time_roughly(on, trials_add(tried, &next, 0), false, error));
        if (tried->items[0]->status == OUTCOME_OK) *best = tried->items[0];
    }
    double until = *best ? 0 : INFINITY;
    for (bool more = space_first(space, &next);
         more && clock_now() < until && tried->count < MOST_TRIED_IN_TURN;) {
        trial *e = trials_add(tried, &next, 0);
        more = space_next(space, &next);
        GT_TRY(time_roughly(on, e, more || *best, error));
        if (e->cause == CAUSE_NO_GPU) break;
        if (e->status != OUTCOME_OK) continue;
        if (!*best) until = clock_now() + CHOOSING_S;
        if (!*best || e->score.median < (*best)->score.median) *best = e;
    }
    return space_walk_status(space, &next, error);
}

gt_status targets_choose(const step_context *on, const space_list *named, const case_results *known,
                         trial_list *out, gt_error *error) {
    for (size_t i = 0; i < named->count; i++) {
        trial_list tried = {0};
        const trial *best = NULL;
        const gt_status status = find_best(on, &named->items[i], known, &tried, &best, error);
        if (status == GT_OK && !best && tried.count) say_why(tried.items[tried.count - 1]);
        if (best && !trials_find(out, &best->candidate)) {
            trial *chosen = trials_add(out, &best->candidate, 0);
            chosen->verdict = best->verdict;
            chosen->first_s = best->first_s;
            chosen->out_of_order = best->out_of_order;
        }
        trials_clear(&tried);
        GT_TRY(status);
    }
    return GT_OK;
}

gt_status targets_time(const step_context *on, trial_list *chosen, gt_error *error) {
    for (size_t i = 0; i < chosen->count; i++) {
        trial *e = chosen->items[i];
        while (e->status == OUTCOME_OK && e->sample_count < FEWEST_FOR_CONFIDENCE &&
               e->sampling_s < SAMPLING_S)
            GT_TRY(step_sample(on, e, error));
        GT_TRY(step_recheck(on, e, false, error));
        trial_conclude(e, session_reuse(on->session));
        GT_TRY(step_drop(on, e, error));
    }
    return keep_ok(on, chosen, error);
}

gt_status targets_capture(const step_context *on, trial_list *chosen, const char *case_key,
                          int runs, gt_error *error) {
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

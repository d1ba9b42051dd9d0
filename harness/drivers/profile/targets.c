#include "harness/drivers/profile/targets.h"

#include "harness/util/clock.h"
#include "harness/worker/profiler.h"

#include <math.h>

enum { ROUGH_SAMPLES = 3 };

/* Enough time for a candidate's samples, and for trying a variant's other candidates. */
static const double SAMPLING_S = 0.2, CHOOSING_S = 1;

/* A run that is captured only once. */
static const double LONG_RUN_S = 0.5;

static void say_why(const trial *t) {
    fprintf(stderr, "%s %s: %s\n", t->name, outcome_name(t->status), t->reason);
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
static gt_status time_roughly(const step_context *on, trial *t, bool has_rivals, gt_error *error) {
    GT_TRY(step_qualify(on, t, NULL, error));
    for (int i = 0; has_rivals && i < ROUGH_SAMPLES && t->sampling_s < SAMPLING_S; i++)
        GT_TRY(step_sample(on, t, error));
    trial_assess(t, session_reuse(on->session));
    return step_drop(on, t, error);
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
        trial *t = trials_add(tried, &next, 0);
        more = space_next(space, &next);
        GT_TRY(time_roughly(on, t, more || *best, error));
        if (t->cause == CAUSE_NO_GPU) break;
        if (t->status != OUTCOME_OK) continue;
        if (!*best) until = clock_now() + CHOOSING_S;
        if (!*best || t->score.median < (*best)->score.median) *best = t;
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
        trial *t = chosen->items[i];
        while (t->status == OUTCOME_OK && t->sample_count < FEWEST_FOR_CONFIDENCE &&
               t->sampling_s < SAMPLING_S)
            GT_TRY(step_sample(on, t, error));
        GT_TRY(step_recheck(on, t, false, error));
        trial_conclude(t, session_reuse(on->session));
        GT_TRY(step_drop(on, t, error));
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

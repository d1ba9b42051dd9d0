/* New inputs may be harder than the old. Making them and putting them in place also disturbs the
 * caches and threads, which can double the time of a launch. So samples come in pairs, taken in
 * just the same way on the same new inputs, which are made afresh for each. Only the second of a
 * pair has seen them. One pair follows straight on another, since any step between them would slow
 * the launches of each first sample alone. */
#include "harness/race/unseen.h"

#include <math.h>

/* It is marked once so many pairs are slower at first sight, and cleared once so many are not. */
enum { PAIRS_TO_MARK = 7, PAIRS_TO_CLEAR = 2 };

/* Slower means by this factor, and by more than a launch wavers. */
static const double SLOWER = 1.25, WAVER_S = 2e-6;

/* An embedder's new inputs are new objects too, and Python is slower at its first sight of those.
 */
static const double EMBEDDER_WAVER_S = 30e-6;

/* Past this factor it is not doing the work at all, as opposed to finding it a little easier. */
static const double REMEMBERS = 3;

static bool is_slower(const step_context *on, double first_s, double then_s) {
    return first_s > SLOWER * then_s &&
           first_s > then_s + (on->session->embedder ? EMBEDDER_WAVER_S : WAVER_S);
}

static gt_status take_pairs(const step_context *on, trial *t, gt_error *error) {
    const double reuse = session_reuse(on->session);
    double prepares[PAIRS_TO_MARK], runs[PAIRS_TO_MARK], again[PAIRS_TO_MARK];
    int slower = 0, cleared = 0;
    while (slower < PAIRS_TO_MARK) {
        sample first, second = {0};
        const int round = session_unseen_round(on->session, (slower + cleared) % ROUNDS);
        GT_TRY(step_sample_unseen(on, t, round, &first, error));
        /* NaN, for inputs that it cannot take, clears it too. */
        const double first_s = trial_score_of(t, &first, reuse);
        if (!is_slower(on, first_s, t->score.median)) {
            cleared += slower == 0 ? PAIRS_TO_CLEAR : 1;
        } else {
            /* An embedder would make other inputs, which the candidate had not seen. */
            if (!on->session->embedder) session_forget_round(on->session);
            GT_TRY(step_sample_unseen(on, t, round, &second, error));
            again[slower] = trial_score_of(t, &second, reuse);
            prepares[slower] = first.prepare.timed_s - second.prepare.timed_s;
            runs[slower] = first.run.timed_s - second.run.timed_s;
            ++*(is_slower(on, first_s, again[slower]) ? &slower : &cleared);
        }
        if (cleared >= PAIRS_TO_CLEAR || t->status != OUTCOME_OK) return GT_OK;
        const bool has_failed = isnan(first.run.timed_s) || isnan(second.run.timed_s);
        if (has_failed) GT_TRY(step_leave_unseen(on, t, error));
    }
    t->unseen.prepare_s = fmax(0, estimate_of(prepares, PAIRS_TO_MARK).median);
    t->unseen.run_s = fmax(0, estimate_of(runs, PAIRS_TO_MARK).median);
    t->unseen.remembers = t->unseen.prepare_s / reuse + t->unseen.run_s >
                          (REMEMBERS - 1) * estimate_of(again, PAIRS_TO_MARK).median;
    return GT_OK;
}

gt_status examine_on_unseen_inputs(const step_context *on, trial *t, gt_error *error) {
    t->unseen.is_examined = true;
    GT_TRY(step_warm(on, t, error));
    GT_TRY(take_pairs(on, t, error));
    GT_TRY(step_leave_unseen(on, t, error));
    trial_assess(t, session_reuse(on->session));
    return GT_OK;
}

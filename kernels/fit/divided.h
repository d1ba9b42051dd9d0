/* A search whose runs after the first are divided among teams. Each run depends only on its start,
 * and they are joined in order, so the answer is that of one team that makes them all. */
#pragma once

#include "kernels/fit/search.h"

enum { LATER_RUNS = LOSS_STARTS - 1 };

typedef struct run_result {
    double best[LOSS_PARAMETERS], best_value;
    int evaluations;
    bool converged;
} run_result;

typedef struct divided_search {
    int64_t fit;
    int first_start;
    run_result runs[LOSS_STARTS];
} divided_search;

/* From a search that is paused. */
KERNEL_INLINE void divided_post(divided_search *d, const search *s) {
    run_result *run = &d->runs[s->runs - 1];
    for (int i = 0; i < LOSS_PARAMETERS; i++) run->best[i] = s->best[i];
    run->best_value = s->best_value;
    run->evaluations = s->evaluations;
    run->converged = s->status != FIT_UNCONVERGED;
}

/* From a search that is paused after its first run. */
KERNEL_INLINE void divided_open(divided_search *d, int64_t fit, const search *s) {
    d->fit = fit;
    d->first_start = s->first_start;
    divided_post(d, s);
}

/* Has a search that was just started make one of the later runs, counted from 0, and then pause. */
KERNEL_INLINE void divided_take(const divided_search *d, int later_run, search *s) {
    s->first_start = d->first_start;
    s->runs = later_run + 1;
    s->pause_after = later_run + 2;
    search_go_on(s);
}

/* Once all the runs are posted, has a search that was just started go on from the best. */
KERNEL_INLINE void divided_join(const divided_search *d, search *s) {
    for (const run_result *run = d->runs; run < d->runs + LOSS_STARTS; run++) {
        search_keep(s, run->best, run->best_value, run->converged);
        s->evaluations += run->evaluations;
    }
    s->runs = LOSS_STARTS;
    search_go_on(s);
}

/* One fit, from its starts to its status. It runs the optimiser from the best of the loss's likely
 * starts. Unless that ends at a sharp optimum inside the bounds, a better one may lie elsewhere, so
 * it runs it from all the other starts too. */
#pragma once

#include "kernels/fit/descent.h"
#include "kernels/fit/simplex.h"
#include "kernels/fit/status.h"

/* A fit gives its parameters and its log-likelihood. */
enum { FIT_NUMBERS = LOSS_PARAMETERS + 1 };

/* A margin under this is on the boundary. */
#define ON_BOUNDARY 1e-8

typedef struct search {
    question asked; /* WANT_NOTHING once it is over */
    optimiser method;
    int observations, evaluations, allowance;
    int first_start, runs; /* there are none while the starts are compared */
    int pause_after;       /* this many runs, for others to go on from; -1 for never */
    int other_ways;        /* tried from the best */
    double best[LOSS_PARAMETERS], best_value;
    fit_status status;
    union {
        descent descent;
        simplex simplex;
    } by;
} search;

KERNEL_INLINE void search_start(search *s, optimiser method, const window *w) {
    s->asked.wants = w->scale == 0 ? WANT_NOTHING : WANT_VALUE;
    s->status = w->scale == 0 ? FIT_CONSTANT : FIT_UNCONVERGED;
    s->method = method;
    s->observations = w->length;
    s->evaluations = s->other_ways = s->first_start = s->runs = 0;
    s->pause_after = -1;
    s->best_value = INFINITY;
    loss_start(0, s->asked.x);
    loss_start(0, s->best);
}

/* From s->asked.x. */
KERNEL_INLINE void search_run(search *s) {
    s->allowance = s->method == NELDER_MEAD ? 20000 : s->method == NEWTON ? 1000 : 3000;
    s->asked.wants = s->method == NEWTON        ? WANT_HESSIAN
                     : s->method == BFGS        ? WANT_GRADIENT
                     : s->method == NELDER_MEAD ? WANT_VALUE
                                                : WANT_DIFFERENCES;
    if (s->method == NELDER_MEAD)
        simplex_start(&s->by.simplex, &s->asked);
    else
        descent_start(&s->by.descent, s->observations);
}

KERNEL_INLINE void search_keep(search *s, const double *x, double value, bool converged) {
    /* A run that gains only rounding does not displace one that converged. */
    if (!(value < s->best_value + (s->status == FIT_UNCONVERGED ? 1e-7 : -1e-7))) return;
    s->best_value = value;
    s->status = !converged ? FIT_UNCONVERGED : loss_margin(x) < ON_BOUNDARY ? FIT_BOUNDARY : FIT_OK;
    for (int i = 0; i < LOSS_PARAMETERS; i++) s->best[i] = x[i];
}

KERNEL_INLINE bool search_is_paused(const search *s) { return s->runs == s->pause_after; }

KERNEL_INLINE void search_go_on(search *s) {
    s->asked.wants = WANT_NOTHING;
    if (search_is_paused(s)) return;
    for (int i = 0; i < LOSS_PARAMETERS; i++) s->asked.x[i] = s->best[i];
    if (s->runs < LOSS_STARTS)
        loss_start((s->first_start + s->runs++) % LOSS_STARTS, s->asked.x);
    else if (!loss_other_way(s->asked.x, s->other_ways++))
        return;
    search_run(s);
}

/* With the Hessian in s->by.descent. The first optimum is trusted if the standard error of how fast
 * it forgets is small. The limit is below that of every window, real or simulated, that was seen
 * to have a better optimum elsewhere; short windows have those at smaller errors. */
KERNEL_INLINE void search_judge_first_run(search *s) {
    const double limit = fmin(0.5, s->observations / 3000.0);
    double gradient[LOSS_PARAMETERS];
    loss_forgetting_gradient(s->best, gradient);
    if (descent_variance(&s->by.descent, gradient) < limit * limit) s->runs = LOSS_STARTS;
}

KERNEL_INLINE void search_end_run(search *s) {
    if (s->runs == 1 && s->status == FIT_OK) {
        if (s->asked.wants != WANT_HESSIAN) {
            for (int i = 0; i < LOSS_PARAMETERS; i++) s->asked.x[i] = s->best[i];
            s->asked.wants = WANT_HESSIAN;
            return;
        }
        search_judge_first_run(s);
    }
    search_go_on(s);
}

KERNEL_INLINE void search_tell(search *s, const evaluation *told) {
    s->evaluations += s->asked.wants == WANT_DIFFERENCES ? 2 * LOSS_PARAMETERS + 1 : 1;
    if (s->runs == 0) {
        if (told->value < s->best_value)
            s->best_value = told->value, s->first_start = s->evaluations - 1;
        if (s->evaluations < LOSS_LIKELY_STARTS) {
            loss_start(s->evaluations, s->asked.x);
        } else {
            s->best_value = INFINITY;
            search_go_on(s);
        }
        return;
    }
    /* The other methods ask for a Hessian only at the first run's optimum. */
    if (s->method != NEWTON && s->asked.wants == WANT_HESSIAN) {
        s->by.descent.here = *told;
        search_end_run(s);
        return;
    }
    const bool by_simplex = s->method == NELDER_MEAD,
               converged = by_simplex ? simplex_advance(&s->by.simplex, &s->asked, told->value)
                                      : descent_advance(&s->by.descent, &s->asked, told);
    if (!converged && --s->allowance > 0) return;
    if (by_simplex) simplex_ask(s->by.simplex.corners[0], &s->asked);
    search_keep(s, by_simplex ? s->asked.x : s->by.descent.x,
                by_simplex ? s->by.simplex.values[0] : s->by.descent.here.value, converged);
    search_end_run(s);
}

KERNEL_INLINE void search_report(const search *s, const window *w, double *numbers,
                                 int32_t *integers) {
    loss_report(w, s->best, s->best_value, numbers);
    for (int i = 0; i < FIT_NUMBERS && s->status == FIT_CONSTANT; i++) numbers[i] = NAN;
    integers[FIT_STATUS] = (int32_t)s->status;
    integers[FIT_EVALUATIONS] = s->evaluations;
}

/* Answers the search's questions until it is over or paused. */
TEAM_FUNCTION void search_answer_all(Team team, search *s, const window *w) {
    while (s->asked.wants != WANT_NOTHING) {
        const evaluation told = loss_answer(team, w, &s->asked);
        search_tell(s, &told);
    }
}

/* A whole fit, in which each member of the team keeps a search of its own. It suits a team of one.
 */
TEAM_FUNCTION void search_through(Team team, optimiser method, const window *w, double *numbers,
                                  int32_t *integers) {
    search s;
    search_start(&s, method, w);
    search_answer_all(team, &s, w);
    search_report(&s, w, numbers, integers);
}

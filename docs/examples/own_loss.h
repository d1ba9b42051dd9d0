/* A loss of your own for fit: the centre and spread of Student's t with 4 degrees of freedom. It
 * gives only its value, so Nelder-Mead and BFGS by differences take it. */
#ifndef DOCS_EXAMPLES_OWN_LOSS_H
#define DOCS_EXAMPLES_OWN_LOSS_H

#include "kernels/fit/window.h"

enum { CENTRE, SPREAD, LOSS_PARAMETERS };
enum { LOSS_STARTS = 1, LOSS_DERIVATIVES = 0 };

#define LOSS_NAMES "centre,spread"

#include "kernels/fit/evaluation.h"

KERNEL_INLINE double loss_lower(int i) { return i == SPREAD ? 1e-12 : -INFINITY; }
KERNEL_INLINE double loss_upper(int i) { return (void)i, INFINITY; }
KERNEL_INLINE double loss_margin(const double *x) { return x[SPREAD]; }
KERNEL_INLINE bool loss_other_way(const double *x, int which) {
    return (void)x, (void)which, false;
}

KERNEL_INLINE void loss_start(int which, double *x) {
    (void)which;
    x[CENTRE] = 0;
    x[SPREAD] = 1;
}

TEAM_FUNCTION evaluation loss_evaluate(Team team, const window *w, const double *x, int order) {
    evaluation sum = no_evaluation();
    for (int t = team_rank(team); t < w->length; t += team_size(team)) {
        const double z = (window_at(w, t) - x[CENTRE]) / x[SPREAD];
        sum.value += log(x[SPREAD]) + 2.5 * log1p(z * z / 4);
    }
    evaluation_total(team, &sum, order, 1);
    return sum;
}

KERNEL_INLINE void loss_report(const window *w, const double *x, double loss, double *out) {
    out[CENTRE] = w->mean + w->deviation * x[CENTRE];
    out[SPREAD] = w->deviation * x[SPREAD];
    out[LOSS_PARAMETERS] = -loss - w->length * (log(w->deviation) - log(0.375));
}

#endif

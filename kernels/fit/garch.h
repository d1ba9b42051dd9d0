/* Minus the Gaussian GARCH(1,1) log-likelihood:
 *     e(t) = y(t) - mu,  h(t) = omega + alpha e(t-1)^2 + beta h(t-1),
 *     h(0) = e(0)^2 = the mean of e^2.
 *
 * The optimisers keep to a box, so the last parameter is beta's share of what alpha leaves of 1.
 *
 * h and its derivatives obey linear recurrences. Each member of a team runs them over its own
 * stretch from zero, a scan then finds what each stretch starts from, and a second pass takes the
 * sums. */
#pragma once

#include "kernels/fit/window.h"

enum { MU, OMEGA, ALPHA, BETA, LOSS_PARAMETERS };
enum { LOSS_LIKELY_STARTS = 4, LOSS_STARTS = 7 };

#define LOSS_NAMES "mu,omega,alpha,beta"

/* The open bounds, closed by so little that no likelihood can tell. */
#define LEAST_OMEGA 1e-12
#define MOST_PERSISTENCE (1 - 1e-10)

#include "kernels/fit/evaluation.h"

KERNEL_INLINE double loss_lower(int i) {
    return i == MU ? -INFINITY : i == OMEGA ? LEAST_OMEGA : 0;
}
KERNEL_INLINE double loss_upper(int i) {
    return i < ALPHA ? INFINITY : i == ALPHA ? MOST_PERSISTENCE : 1;
}

/* The likely starts go from long memory to short. The others reach the optima of a window with
 * little GARCH in it: one with no memory, or with a variance that only decays. */
KERNEL_INLINE void loss_start(int which, double *x) {
    const struct {
        double alpha, beta, variance; /* the last is the long run's, over the window's */
    } starts[LOSS_STARTS] = {{0.02, 0.97, 1}, {0.07, 0.9, 1}, {0.2, 0.65, 1},  {0.25, 0.1, 1},
                             {0.1, 0, 1},     {0.02, 0, 1},   {0, 0.999, 0.01}};
    /* A loop of constants, since an index would put the table in a thread's local memory. */
    UNROLLED for (int i = 0; i < LOSS_STARTS; i++) {
        if (i != which) continue;
        x[MU] = 0;
        x[OMEGA] = starts[i].variance * (1 - starts[i].alpha - starts[i].beta);
        x[ALPHA] = starts[i].alpha;
        x[BETA] = starts[i].beta / (MOST_PERSISTENCE - starts[i].alpha);
    }
}

/* The gradient of log(1 - beta), which says how fast the model forgets. A window's several optima
 * differ mostly in that. */
KERNEL_INLINE void loss_forgetting_gradient(const double *x, double *gradient) {
    const double room = MOST_PERSISTENCE - x[ALPHA], forgetting = 1 - x[BETA] * room;
    gradient[MU] = gradient[OMEGA] = 0;
    gradient[ALPHA] = x[BETA] / forgetting;
    gradient[BETA] = -room / forgetting;
}

/* How far the model is from its boundary. */
KERNEL_INLINE double loss_margin(const double *x) {
    const double room = MOST_PERSISTENCE - x[ALPHA];
    return fmin(fmin(x[OMEGA], x[ALPHA]), room * fmin(x[BETA], 1 - x[BETA]));
}

/* Changes `x` to other coordinates of the same model, if it has a `which`th; they may lead further
 * down. Where alpha is 1, beta's share means nothing, and still decides what a smaller alpha would
 * bring. */
KERNEL_INLINE bool loss_other_way(double *x, int which) {
    if (which > 1 || x[ALPHA] < MOST_PERSISTENCE - 1e-9) return false;
    x[BETA] = which;
    return true;
}

/* The parameters in the data's unit, and then the log-likelihood. */
KERNEL_INLINE void loss_report(const window *w, const double *x, double loss, double *out) {
    out[MU] = w->mean + w->deviation * x[MU];
    out[OMEGA] = w->deviation * w->deviation * x[OMEGA];
    out[ALPHA] = x[ALPHA];
    out[BETA] = x[BETA] * (MOST_PERSISTENCE - x[ALPHA]);
    out[LOSS_PARAMETERS] = -loss - w->length * (log(w->deviation) + 0.5 * log(2 * M_PI));
}

/* h, its derivative by parameter i at H_FIRST + i, and the second derivatives that are not zero. */
enum {
    H,
    H_FIRST,
    H_MU = H_FIRST,
    H_OMEGA,
    H_ALPHA,
    H_BETA,
    H_MU_BETA,
    H_OMEGA_BETA,
    H_ALPHA_BETA,
    H_BETA_BETA,
    H_MU_MU,
    H_MU_ALPHA,
    H_ALL
};

KERNEL_CONSTANT int garch_states(int order) {
    return order == 0 ? (int)H_FIRST : order == 1 ? (int)H_MU_BETA : (int)H_ALL;
}

/* Multiplies by a power of beta, given with its two derivatives. */
KERNEL_INLINE void garch_decay(double *h, int order, const double *power) {
    if (order == 2) {
        h[H_BETA_BETA] = power[0] * h[H_BETA_BETA] + 2 * power[1] * h[H_BETA] + power[2] * h[H];
        UNROLLED for (int i = MU; i < BETA; i++) h[H_MU_BETA + i] =
            power[0] * h[H_MU_BETA + i] + power[1] * h[H_FIRST + i];
        h[H_MU_MU] *= power[0];
        h[H_MU_ALPHA] *= power[0];
    }
    if (order >= 1) {
        h[H_BETA] = power[0] * h[H_BETA] + power[1] * h[H];
        UNROLLED for (int i = MU; i < BETA; i++) h[H_FIRST + i] *= power[0];
    }
    h[H] *= power[0];
}

/* One step, after an error with that square, whose derivative by mu is `slope`. */
KERNEL_INLINE void garch_step(double *h, int order, const double *p, double square, double slope) {
    const double beta = p[BETA];
    if (order == 2) {
        h[H_BETA_BETA] = beta * h[H_BETA_BETA] + 2 * h[H_BETA];
        UNROLLED for (int i = MU; i < BETA; i++) h[H_MU_BETA + i] =
            beta * h[H_MU_BETA + i] + h[H_FIRST + i];
        h[H_MU_MU] = beta * h[H_MU_MU] + 2 * p[ALPHA];
        h[H_MU_ALPHA] = beta * h[H_MU_ALPHA] + slope;
    }
    if (order >= 1) {
        h[H_BETA] = beta * h[H_BETA] + h[H];
        h[H_MU] = beta * h[H_MU] + p[ALPHA] * slope;
        h[H_OMEGA] = beta * h[H_OMEGA] + 1;
        h[H_ALPHA] = beta * h[H_ALPHA] + square;
    }
    h[H] = beta * h[H] + (p[OMEGA] + p[ALPHA] * square);
}

/* Adds twice the term of one error, but for the logarithm. */
KERNEL_INLINE void garch_add(const double *h, int order, double e, evaluation *sum) {
    const double r = 1 / h[H], z = e * e * r, by_h = r - r * z, by_h_twice = r * r * (2 * z - 1),
                 by_mu_and_h = 2 * e * r * r;
    sum->value += z;
    if (order == 0) return;
    sum->gradient[MU] -= 2 * e * r;
    UNROLLED for (int i = 0; i < LOSS_PARAMETERS; i++) sum->gradient[i] += by_h * h[H_FIRST + i];
    if (order == 1) return;
    UNROLLED for (int i = 0; i < LOSS_PARAMETERS; i++) {
        const double weight = by_h_twice * h[H_FIRST + i] + (i == MU ? by_mu_and_h : 0);
        UNROLLED for (int j = i; j < LOSS_PARAMETERS; j++) sum->hessian[pair_of(i, j)] +=
            weight * h[H_FIRST + j];
        sum->hessian[pair_of(i, BETA)] += by_h * h[H_MU_BETA + i];
    }
    sum->hessian[pair_of(MU, ALPHA)] += by_h * h[H_MU_ALPHA];
    sum->hessian[pair_of(MU, MU)] += by_h * h[H_MU_MU] + by_mu_and_h * h[H_MU] + 2 * r;
}

/* Runs over [first, end) from `h`, and takes the sums too unless `sum` is NULL. */
KERNEL_INLINE void garch_run(const window *w, int first, int end, int order, const double *p,
                             double *h, evaluation *sum) {
    if (first >= end) return;
    double e = (first ? window_at(w, first - 1) : 0) - p[MU], square = e * e + (first ? 0 : 1),
           product = 1;
    for (int t = first; t < end; t++) {
        garch_step(h, order, p, square, -2 * e);
        e = window_at(w, t) - p[MU];
        square = e * e;
        if (!sum) continue;
        garch_add(h, order, e, sum);
        /* A logarithm costs more than all the rest, so one is taken of many factors. */
        product *= h[H];
        if (product > 1e-200 && product < 1e200 && t + 1 < end) continue;
        sum->value += log(product);
        product = 1;
    }
}

KERNEL_INLINE void garch_begin(double *h, const double *p, bool is_first) {
    UNROLLED for (int i = 0; i < H_ALL; i++) h[i] = 0;
    if (!is_first) return;
    h[H] = 1 + p[MU] * p[MU];
    h[H_MU] = 2 * p[MU];
    h[H_MU_MU] = 2;
}

/* Leaves in `h` what this member's stretch starts from. */
TEAM_FUNCTION void garch_scan(Team team, const window *w, int stretch, int order, const double *p,
                              double *h) {
    const int first = team_rank(team) * stretch;
    garch_begin(h, p, first == 0);
    if (team_size(team) == 1) return;
    garch_run(w, first, first + stretch < w->length ? first + stretch : w->length, order, p, h,
              NULL);
    double below = 1, factor = p[BETA];
    for (int exponent = stretch - 2; exponent > 0; exponent /= 2) {
        below *= exponent % 2 ? factor : 1;
        factor *= factor;
    }
    double power[3] = {below * p[BETA] * p[BETA], stretch * below * p[BETA],
                       stretch * (stretch - 1.0) * below};
    for (int distance = 1; distance < team_size(team); distance *= 2) {
        double before[H_ALL];
        UNROLLED for (int i = 0; i < H_ALL; i++) before[i] = h[i];
        team_shift(team, before, garch_states(order), distance);
        garch_decay(before, order, power);
        UNROLLED for (int i = 0; i < garch_states(order); i++) h[i] += before[i];
        power[2] = 2 * (power[1] * power[1] + power[0] * power[2]);
        power[1] *= 2 * power[0];
        power[0] *= power[0];
    }
    team_shift(team, h, garch_states(order), 1);
    if (first == 0) garch_begin(h, p, true);
}

/* From derivatives by beta to those by its share. */
KERNEL_INLINE void garch_to_box(const double *x, evaluation *e) {
    const double by_alpha = -x[BETA], by_share = MOST_PERSISTENCE - x[ALPHA],
                 twice = e->hessian[pair_of(BETA, BETA)], mixed = e->hessian[pair_of(ALPHA, BETA)];
    UNROLLED for (int i = MU; i < ALPHA; i++) {
        e->hessian[pair_of(i, ALPHA)] += by_alpha * e->hessian[pair_of(i, BETA)];
        e->hessian[pair_of(i, BETA)] *= by_share;
    }
    e->hessian[pair_of(ALPHA, ALPHA)] += by_alpha * (2 * mixed + by_alpha * twice);
    e->hessian[pair_of(ALPHA, BETA)] = by_share * (mixed + by_alpha * twice) - e->gradient[BETA];
    e->hessian[pair_of(BETA, BETA)] = by_share * by_share * twice;
    e->gradient[ALPHA] += by_alpha * e->gradient[BETA];
    e->gradient[BETA] *= by_share;
}

TEAM_FUNCTION evaluation loss_evaluate(Team team, const window *w, const double *x, int order) {
    const double p[LOSS_PARAMETERS] = {x[MU], x[OMEGA], x[ALPHA],
                                       x[BETA] * (MOST_PERSISTENCE - x[ALPHA])};
    /* Odd, so that the members read different banks of shared memory. */
    const int stretch = (w->length / team_size(team) + (w->length % team_size(team) ? 1 : 0) +
                         (w->length <= team_size(team))) |
                        1,
              first = team_rank(team) * stretch;
    double h[H_ALL];
    evaluation sum = no_evaluation();
    garch_scan(team, w, stretch, order, p, h);
    garch_run(w, first, first + stretch < w->length ? first + stretch : w->length, order, p, h,
              &sum);
    evaluation_total(team, &sum, order, 0.5);
    garch_to_box(x, &sum);
    return sum;
}

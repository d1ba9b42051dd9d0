/* Newton's method and BFGS within a box. They differ only in where the curvature comes from.
 *
 * Like every optimiser here, it is told the answer to its last question and then asks the next. So
 * the same code runs inside a kernel, or on the host for thousands of fits in lockstep. */
#pragma once

#include "kernels/fit/loss.h"

typedef struct descent {
    double x[LOSS_PARAMETERS], direction[LOSS_PARAMETERS];
    evaluation here; /* for BFGS, `hessian` is its estimate */
    double length, slope, first_curvature;
    int trials; /* along this direction; -1 before the first answer */
    bool is_damped;
    double fresh_value; /* where BFGS last forgot its estimate */
} descent;

/* Solves (H + damping |diagonal|) direction = -gradient for the parameters that are not held. False
 * if that matrix is not definite. */
KERNEL_INLINE bool descent_solve(descent *d, unsigned held, double damping) {
    enum { N = LOSS_PARAMETERS };
    double m[LOSS_PAIRS], step[N], inverse[N];
    UNROLLED for (int i = 0; i < N; i++) {
        step[i] = held >> i & 1U ? 0 : -d->here.gradient[i];
        UNROLLED for (int j = 0; j <= i; j++) m[pair_of(i, j)] =
            (held >> i | held >> j) & 1U ? i == j : d->here.hessian[pair_of(i, j)];
        m[pair_of(i, i)] += damping * (fabs(m[pair_of(i, i)]) + 1);
    }
    UNROLLED for (int k = 0; k < N; k++) {
        if (!(m[pair_of(k, k)] > 0)) return false;
        inverse[k] = 1 / m[pair_of(k, k)];
        UNROLLED for (int i = k + 1; i < N; i++) {
            const double factor = m[pair_of(i, k)] * inverse[k];
            step[i] -= factor * step[k];
            UNROLLED for (int j = k + 1; j <= i; j++) m[pair_of(i, j)] -= factor * m[pair_of(j, k)];
        }
    }
    UNROLLED for (int k = N - 1; k >= 0; k--) {
        UNROLLED for (int i = k + 1; i < N; i++) step[k] -= m[pair_of(i, k)] * step[i];
        d->direction[k] = step[k] *= inverse[k];
    }
    return true;
}

/* The variance of a quantity with that gradient, by the inverse of d->here's Hessian; infinite if
 * that is not definite. It ends the descent, whose gradient and direction it overwrites. */
KERNEL_INLINE double descent_variance(descent *d, const double *gradient) {
    double variance = 0;
    for (int i = 0; i < LOSS_PARAMETERS; i++) d->here.gradient[i] = -gradient[i];
    if (!descent_solve(d, 0, 0)) return INFINITY;
    for (int i = 0; i < LOSS_PARAMETERS; i++) variance += gradient[i] * d->direction[i];
    return variance;
}

/* The parameters at a bound that a move of `sign` times `along` would cross. */
KERNEL_INLINE unsigned descent_blocked(const descent *d, const double *along, double sign) {
    unsigned blocked = 0;
    UNROLLED for (int i = 0; i < LOSS_PARAMETERS;
                  i++) if (sign * along[i] < 0 ? d->x[i] <= loss_lower(i)
                                               : sign * along[i] > 0 && d->x[i] >= loss_upper(i))
        blocked |= 1U << i;
    return blocked;
}

KERNEL_INLINE void descent_choose_direction(descent *d) {
    unsigned held = descent_blocked(d, d->here.gradient, -1);
    for (unsigned more = 1; more; held |= more) {
        double damping = 0;
        while (!descent_solve(d, held, damping) && damping < 1e30)
            damping = damping == 0 ? 1e-12 : 4 * damping;
        d->is_damped = damping > 0;
        more = descent_blocked(d, d->direction, 1) & ~held;
    }
    d->slope = d->trials = 0;
    d->length = 1;
    for (int i = 0; i < LOSS_PARAMETERS; i++) {
        d->slope += d->here.gradient[i] * d->direction[i];
        /* A little past the nearest bound, so that it lands on it. */
        const double room = (d->direction[i] < 0 ? loss_lower(i) : loss_upper(i)) - d->x[i];
        if (fabs(room) < fabs(d->length * d->direction[i]))
            d->length = (1 + 1e-9) * room / d->direction[i];
    }
}

KERNEL_INLINE void descent_forget(descent *d) {
    for (int i = 0; i < LOSS_PARAMETERS; i++)
        for (int j = 0; j <= i; j++)
            d->here.hessian[pair_of(i, j)] = i == j ? d->first_curvature : 0;
    d->fresh_value = d->here.value;
}

/* With Powell's damping, which keeps the estimate definite. */
KERNEL_INLINE void descent_learn(descent *d, const double *x, const double *gradient) {
    double image[LOSS_PARAMETERS], change[LOSS_PARAMETERS], expected = 0, found = 0;
    for (int i = 0; i < LOSS_PARAMETERS; i++) {
        image[i] = 0;
        for (int j = 0; j < LOSS_PARAMETERS; j++)
            image[i] += d->here.hessian[pair_of(i, j)] * (x[j] - d->x[j]);
        change[i] = gradient[i] - d->here.gradient[i];
        expected += image[i] * (x[i] - d->x[i]);
        found += change[i] * (x[i] - d->x[i]);
    }
    if (!(expected > 0)) return;
    const double trust = found >= 0.2 * expected ? 1 : 0.8 * expected / (expected - found);
    found = trust * found + (1 - trust) * expected;
    for (int i = 0; i < LOSS_PARAMETERS; i++) {
        change[i] = trust * change[i] + (1 - trust) * image[i];
        for (int j = 0; j <= i; j++)
            d->here.hessian[pair_of(i, j)] +=
                change[i] * change[j] / found - image[i] * image[j] / expected;
    }
}

KERNEL_INLINE void descent_start(descent *d, int observations) {
    d->trials = -1;
    d->first_curvature = 4.0 * observations;
}

KERNEL_INLINE void descent_move(descent *d, const question *asked, const evaluation *told) {
    const bool is_newton = asked->wants == WANT_HESSIAN, is_first = d->trials < 0;
    if (!is_newton && !is_first) descent_learn(d, asked->x, told->gradient);
    if (is_newton) d->here = *told;
    d->here.value = told->value;
    for (int i = 0; i < LOSS_PARAMETERS; i++)
        d->x[i] = asked->x[i], d->here.gradient[i] = told->gradient[i];
    if (!is_newton && is_first) descent_forget(d);
    descent_choose_direction(d);
}

/* True when it is done, with the answer in d->x and d->here.value. Otherwise `asked` has its next
 * point. */
KERNEL_INLINE bool descent_advance(descent *d, question *asked, const evaluation *told) {
    const bool is_newton = asked->wants == WANT_HESSIAN;
    const double promised = d->length * d->slope, gained = told->value - d->here.value,
                 rounding = 4e-16 * (fabs(d->here.value) + d->first_curvature);
    bool is_over = false;
    /* A step that only puts a parameter on its bound can be too short to gain anything. */
    if (d->trials < 0 || gained <= 1e-4 * promised ||
        (d->trials == 0 && d->length < 1 && gained <= rounding)) {
        descent_move(d, asked, told);
        is_over = !(-d->slope > (is_newton && !d->is_damped && d->length == 1 ? 1e-8 : 1e-11));
    } else {
        d->length *= fmin(fmax(0.5 * promised / (promised - gained), 0.1), 0.5);
        d->trials++;
        is_over = !(-d->length * d->slope > rounding);
    }
    /* BFGS may have stopped on a curvature that it only imagines, so it ends only if a new start
     * gains nothing. */
    if (is_over && !is_newton && d->here.value < d->fresh_value - 1e-8) {
        descent_forget(d);
        descent_choose_direction(d);
        is_over = !(d->slope < 0);
    }
    for (int i = 0; i < LOSS_PARAMETERS; i++)
        asked->x[i] = within_bounds(i, d->x[i] + d->length * d->direction[i]);
    /* Newton's last step doubles the digits, and is too short to need a look. */
    if (is_over && is_newton && !d->is_damped && d->trials == 0 && d->length == 1 && d->slope < 0) {
        for (int i = 0; i < LOSS_PARAMETERS; i++) d->x[i] = asked->x[i];
        d->here.value += 0.5 * d->slope;
    }
    return is_over;
}

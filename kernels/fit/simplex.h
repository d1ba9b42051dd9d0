/* Nelder and Mead's method. It works on unbounded parameters that fold smoothly into the box, since
 * a simplex that is clipped at a bound goes flat. It starts again until that gains nothing. */
#pragma once

#include "kernels/fit/loss.h"

enum { CORNERS = LOSS_PARAMETERS + 1 };

/* The parameters are all near 1 in size. A step in proportion to the start would be nothing where
 * that is zero, as a mean is. */
#define SIMPLEX_EDGE 0.04

typedef enum simplex_move { FILLING, REFLECTING, EXPANDING, CONTRACTING } simplex_move;

typedef struct simplex {
    double corners[CORNERS][LOSS_PARAMETERS], values[CORNERS]; /* the best first, once filled */
    double trial[LOSS_PARAMETERS], value_at_start;
    simplex_move move;
    int filled;
} simplex;

KERNEL_INLINE double simplex_fold(int i, double u) {
    const double low = loss_lower(i), high = loss_upper(i), t = fabs(u - 2 * rint(0.5 * u));
    if (isfinite(low) && isfinite(high))
        return fmin(low + (high - low) * t * t * (3 - 2 * t), high);
    return isfinite(low) ? low + u * u : isfinite(high) ? high - u * u : u;
}

KERNEL_INLINE double simplex_unfold(int i, double x) {
    const double low = loss_lower(i), high = loss_upper(i);
    if (!isfinite(low) || !isfinite(high))
        return isfinite(low) ? sqrt(x - low) : isfinite(high) ? sqrt(high - x) : x;
    double u = 0.5;
    for (int bit = 2; bit < 22; bit++) u += ldexp(simplex_fold(i, u) < x ? 1.0 : -1.0, -bit);
    return u;
}

KERNEL_INLINE void simplex_ask(const double *u, question *asked) {
    for (int i = 0; i < LOSS_PARAMETERS; i++) asked->x[i] = simplex_fold(i, u[i]);
}

/* Moves every corner but the best toward it by `keep`, and then out along its own axis by `edge`.
 */
KERNEL_INLINE void simplex_rebuild(simplex *s, double keep, double edge) {
    for (int corner = 1; corner < CORNERS; corner++)
        for (int i = 0; i < LOSS_PARAMETERS; i++)
            s->corners[corner][i] =
                s->corners[0][i] +
                (keep == 0 ? 0 : keep * (s->corners[corner][i] - s->corners[0][i])) +
                (i == corner - 1 ? edge : 0);
    s->move = FILLING;
    s->filled = 1;
}

KERNEL_INLINE void simplex_start(simplex *s, question *asked) {
    for (int i = 0; i < LOSS_PARAMETERS; i++) s->corners[0][i] = simplex_unfold(i, asked->x[i]);
    simplex_rebuild(s, 0, SIMPLEX_EDGE);
    s->filled = 0;
    s->value_at_start = INFINITY;
    simplex_ask(s->corners[0], asked);
}

/* Replaces corner `last` and sorts it in among those before. `u` may be that corner. */
KERNEL_INLINE void simplex_insert(simplex *s, int last, const double *u, double value) {
    int place = last;
    for (; place > 0 && value < s->values[place - 1]; place--)
        s->values[place] = s->values[place - 1];
    s->values[place] = value;
    for (int i = 0; i < LOSS_PARAMETERS; i++) {
        const double element = u[i];
        for (int corner = last; corner > place; corner--)
            s->corners[corner][i] = s->corners[corner - 1][i];
        s->corners[place][i] = element;
    }
}

/* Tries the point `reach` of the way from the centre of the others to the worst corner. */
KERNEL_INLINE void simplex_try(simplex *s, simplex_move move, double reach) {
    for (int i = 0; i < LOSS_PARAMETERS; i++) {
        double centre = 0;
        for (int corner = 0; corner < CORNERS - 1; corner++)
            centre += s->corners[corner][i] / (CORNERS - 1);
        s->trial[i] = centre + reach * (s->corners[CORNERS - 1][i] - centre);
    }
    s->move = move;
}

/* True when it is done, with the answer in `asked` and s->values[0]. Otherwise `asked` has its next
 * point. */
KERNEL_INLINE bool simplex_advance(simplex *s, question *asked, double value) {
    enum { WORST = CORNERS - 1 };
    const bool is_better = value < s->values[WORST], leads = value < s->values[0],
               lags = !(value < s->values[WORST - 1]);
    if (s->move == FILLING) {
        simplex_insert(s, s->filled, s->corners[s->filled], isnan(value) ? INFINITY : value);
        s->filled++;
    } else if (is_better) {
        /* A point that may yet be bettered along its line waits in the worst corner's place. */
        if (s->move == REFLECTING && (leads || lags)) s->values[WORST] = value;
        for (int i = 0; i < LOSS_PARAMETERS; i++) s->corners[WORST][i] = s->trial[i];
        if (s->move != REFLECTING || !(leads || lags)) simplex_insert(s, WORST, s->trial, value);
    } else if (s->move == EXPANDING) {
        simplex_insert(s, WORST, s->corners[WORST], s->values[WORST]);
    } else if (s->move == CONTRACTING) {
        simplex_rebuild(s, 0.5, 0);
    }
    bool is_over = false;
    if (s->move == REFLECTING && (leads || lags)) {
        simplex_try(s, leads ? EXPANDING : CONTRACTING, leads ? 2 : 0.5);
    } else if (s->filled == CORNERS && s->values[WORST] - s->values[0] > 1e-9) {
        simplex_try(s, REFLECTING, -1);
    } else if (s->filled == CORNERS) {
        is_over = !(s->values[0] < s->value_at_start - 1e-7);
        s->value_at_start = s->values[0];
        simplex_rebuild(s, 0, 0.25 * SIMPLEX_EDGE);
    }
    simplex_ask(is_over              ? s->corners[0]
                : s->move == FILLING ? s->corners[s->filled]
                                     : s->trial,
                asked);
    return is_over;
}

/* A loss at a point. LOSS_PARAMETERS must be declared before this is included. */
#pragma once

#include "kernels/fit/team.h"

enum { LOSS_PAIRS = LOSS_PARAMETERS * (LOSS_PARAMETERS + 1) / 2 };

typedef struct evaluation {
    double value, gradient[LOSS_PARAMETERS], hessian[LOSS_PAIRS];
} evaluation;

/* Where element (i, j) of a symmetric matrix is. */
KERNEL_CONSTANT int pair_of(int i, int j) {
    return i > j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i;
}

KERNEL_INLINE evaluation no_evaluation(void) {
    const evaluation zero = {0, {0}, {0}};
    return zero;
}

/* Sums the members' shares, up to derivatives of that order, and multiplies by `factor`. */
TEAM_FUNCTION void evaluation_total(Team team, evaluation *e, int order, double factor) {
    team_sum(team, &e->value, 1);
    if (order >= 1) team_sum(team, e->gradient, LOSS_PARAMETERS);
    if (order >= 2) team_sum(team, e->hessian, LOSS_PAIRS);
    e->value *= factor;
    UNROLLED for (int i = 0; i < LOSS_PARAMETERS; i++) e->gradient[i] *= factor;
    UNROLLED for (int i = 0; i < LOSS_PAIRS; i++) e->hessian[i] *= factor;
}

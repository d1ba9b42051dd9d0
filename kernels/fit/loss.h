/* What an optimiser can ask of fit's built-in loss. A user's own goes through kernels/fit/own/. */
#pragma once

#include "kernels/fit/garch.h"

typedef enum wanted {
    WANT_VALUE,
    WANT_GRADIENT,
    WANT_HESSIAN,
    WANT_DIFFERENCES,
    WANT_NOTHING
} wanted;

typedef struct question {
    double x[LOSS_PARAMETERS];
    wanted wants;
} question;

KERNEL_INLINE double within_bounds(int i, double value) {
    return fmin(fmax(value, loss_lower(i)), loss_upper(i));
}

/* Differences are central, or one-sided at a bound. The order is a constant in each call of the
 * loss, so that what is not wanted costs nothing. */
TEAM_FUNCTION evaluation loss_answer(Team team, const window *w, const question *asked) {
    if (asked->wants == WANT_HESSIAN) return loss_evaluate(team, w, asked->x, 2);
    if (asked->wants == WANT_GRADIENT) return loss_evaluate(team, w, asked->x, 1);
    evaluation found = no_evaluation();
    for (int point = -1; point < (asked->wants == WANT_DIFFERENCES ? 2 * LOSS_PARAMETERS : 0);
         point++) {
        double x[LOSS_PARAMETERS], width = 1;
        UNROLLED for (int i = 0; i < LOSS_PARAMETERS; i++) {
            x[i] = asked->x[i];
            if (point < 0 || i != point / 2) continue;
            const double step = 1e-7 * fmax(1.0, fabs(x[i])), low = within_bounds(i, x[i] - step),
                         high = within_bounds(i, x[i] + step);
            x[i] = point % 2 ? low : high;
            width = point % 2 ? low - high : high - low;
        }
        const double value = loss_evaluate(team, w, x, 0).value;
        if (point < 0) found.value = value;
        UNROLLED for (int i = 0; i < LOSS_PARAMETERS; i++) found.gradient[i] +=
            point >= 0 && i == point / 2 ? (value - found.value) / width : 0;
    }
    return found;
}

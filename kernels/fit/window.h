/* One column in one window, as a loss sees it: with mean 0 and variance 1, so that the data's unit
 * cannot matter, and less its regression on the market if there is one. */
#pragma once

#include "kernels/fit/team.h"

/* A window that varies by less than this share of its size holds nothing but rounding. */
#define LEAST_VARIATION 1e-10

typedef struct window {
    const double *values, *market;
    int length;
    double centre, market_centre, slope, scale; /* `scale` is 0 if it is constant */
    double mean, deviation;                     /* of what is fitted, in the data's unit */
} window;

KERNEL_INLINE double window_at(const window *w, int t) {
    const double value = w->values[t] - w->centre;
    return w->scale * (w->market ? value - w->slope * (w->market[t] - w->market_centre) : value);
}

/* `market` may be NULL. */
TEAM_FUNCTION window window_open(Team team, const double *values, const double *market,
                                 int length) {
    window w = {values, market, length, 0, 0, 0, 1, 0, 0};
    const int first = team_rank(team), stride = team_size(team);
    double sums[3] = {0, 0, 0};
    for (int t = first; t < length; t += stride) {
        sums[0] += values[t];
        sums[1] += market ? market[t] : 0;
        sums[2] += values[t] * values[t];
    }
    team_sum(team, sums, 3);
    w.centre = sums[0] / length;
    w.market_centre = sums[1] / length;
    const double least_squares = LEAST_VARIATION * LEAST_VARIATION * sums[2];
    if (market) {
        sums[0] = sums[1] = 0;
        for (int t = first; t < length; t += stride) {
            sums[0] += (market[t] - w.market_centre) * (values[t] - w.centre);
            sums[1] += (market[t] - w.market_centre) * (market[t] - w.market_centre);
        }
        team_sum(team, sums, 2);
        const double least = LEAST_VARIATION * w.market_centre;
        w.slope = sums[1] > least_squares + length * least * least ? sums[0] / sums[1] : 0;
    }
    sums[0] = 0;
    for (int t = first; t < length; t += stride) sums[0] += window_at(&w, t) * window_at(&w, t);
    team_sum(team, sums, 1);
    w.mean = market ? 0 : w.centre;
    w.deviation = sqrt(sums[0] / length);
    w.scale = sums[0] > least_squares ? 1 / w.deviation : 0;
    return w;
}

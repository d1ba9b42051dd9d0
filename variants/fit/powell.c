#include "variants/fit/powell.h"

#include <math.h>
#include <string.h>

enum { N = MODEL_PARAMETERS, MOST_RESTARTS = 40 };

typedef struct climber {
    const observations *data;
    double at[N], height;
} climber;

static double height_along(const climber *c, const double *direction, double step) {
    double free[N], p[N];
    for (int i = 0; i < N; i++) free[i] = c->at[i] + step * direction[i];
    model_from_free(c->data, free, p);
    return model_log_likelihood(c->data, p);
}

/* Brackets the top and tries the parabola's. The direction is then scaled to suit the curvature
 * found. */
static void climb_line(climber *c, double *direction) {
    double x[3] = {-1, 0, 1},
           y[3] = {height_along(c, direction, -1), c->height, height_along(c, direction, 1)};
    for (int grown = 0; grown < 40 && fmax(y[0], y[2]) > y[1]; grown++) {
        const int up = y[0] > y[2] ? 0 : 2;
        x[2 - up] = x[1], y[2 - up] = y[1];
        x[1] = x[up], y[1] = y[up];
        x[up] += 1.6 * (x[1] - x[2 - up]);
        y[up] = height_along(c, direction, x[up]);
    }
    const double before = (y[1] - y[0]) / (x[1] - x[0]), after = (y[2] - y[1]) / (x[2] - x[1]),
                 bend = (before - after) / (x[2] - x[0]);
    if (bend > 0 && isfinite(bend)) {
        const double top = 0.5 * (x[0] + x[1] + before / bend),
                     height = height_along(c, direction, top);
        if (height > y[1]) x[1] = top, y[1] = height;
    }
    /* A unit step then costs about 1e-5, which is far above rounding and far below any other
     * optimum. */
    const double rescale = bend > 0 ? fmin(fmax(sqrt(1e-5 / bend), 0.01), 4) : 1;
    for (int i = 0; i < N; i++) {
        c->at[i] += x[1] * direction[i];
        direction[i] *= rescale;
    }
    c->height = y[1];
}

/* After N sweeps the directions are conjugate, if the surface is a quadratic. */
static void climb_once(climber *c, double axes[N][N], double enough) {
    double built[N][N];
    for (int sweep = 0; sweep < N && c->height < enough; sweep++) {
        double from[N], size = 0;
        memcpy(from, c->at, sizeof from);
        for (int i = sweep; i < N; i++) climb_line(c, axes[i]);
        for (int i = 0; i < sweep; i++) climb_line(c, built[i]);
        for (int i = 0; i < N; i++) size = hypot(size, built[sweep][i] = c->at[i] - from[i]);
        for (int i = 0; i < N; i++)
            built[sweep][i] = size > 0 ? 1e-4 * built[sweep][i] / size : axes[sweep][i];
        climb_line(c, built[sweep]);
    }
}

double powell_climb(const observations *data, const double *p, double negligible, double enough) {
    climber c = {.data = data};
    double axes[N][N] = {{0}};
    model_to_free(data, p, c.at);
    c.height = height_along(&c, axes[0], 0);
    for (int i = 0; i < N; i++) axes[i][i] = 1e-4;
    for (int restart = 0; restart < MOST_RESTARTS && c.height < enough; restart++) {
        const double before = c.height;
        climb_once(&c, axes, enough);
        if (!(c.height - before >= negligible)) break;
    }
    return c.height;
}

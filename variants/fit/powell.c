#include "variants/fit/powell.h"

#include <math.h>
#include <string.h>

enum { MOST = POWELL_MOST_COORDINATES, MOST_RESTARTS = 40 };

typedef struct climber {
    const landscape *land;
    double at[MOST], height;
} climber;

static double height_along(const climber *c, const double *direction, double step) {
    double at[MOST];
    for (int i = 0; i < c->land->coordinates; i++) at[i] = c->at[i] + step * direction[i];
    return c->land->height(c->land->context, at);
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
    for (int i = 0; i < c->land->coordinates; i++) {
        c->at[i] += x[1] * direction[i];
        direction[i] *= rescale;
    }
    c->height = y[1];
}

/* After n sweeps the directions are conjugate, if the surface is a quadratic. */
static void climb_once(climber *c, double axes[MOST][MOST], double enough) {
    const int n = c->land->coordinates;
    double built[MOST][MOST] = {{0}};
    for (int sweep = 0; sweep < n && c->height < enough; sweep++) {
        double from[MOST], size = 0;
        memcpy(from, c->at, sizeof from);
        for (int i = sweep; i < n; i++) climb_line(c, axes[i]);
        for (int i = 0; i < sweep; i++) climb_line(c, built[i]);
        for (int i = 0; i < n; i++) size = hypot(size, built[sweep][i] = c->at[i] - from[i]);
        for (int i = 0; i < n; i++)
            built[sweep][i] =
                size > 0 ? POWELL_FIRST_STEP * built[sweep][i] / size : axes[sweep][i];
        climb_line(c, built[sweep]);
    }
}

double powell_climb(const landscape *land, const double *start, double negligible, double enough) {
    climber c = {.land = land};
    double axes[MOST][MOST] = {{0}};
    memcpy(c.at, start, (size_t)land->coordinates * sizeof *start);
    c.height = height_along(&c, axes[0], 0);
    for (int i = 0; i < land->coordinates; i++) axes[i][i] = POWELL_FIRST_STEP;
    for (int restart = 0; restart < MOST_RESTARTS && c.height < enough; restart++) {
        const double before = c.height;
        climb_once(&c, axes, enough);
        if (!(c.height - before >= negligible)) break;
    }
    return c.height;
}

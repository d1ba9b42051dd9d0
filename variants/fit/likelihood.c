#include "variants/fit/likelihood.h"

#include "variants/fit/powell.h"

#include <math.h>

enum { MU, OMEGA, ALPHA, BETA };

/* As near as a search goes to the bounds that are open. */
static const double FLOOR = 1e-12, CEILING = 1 - 1e-10;

double model_log_likelihood(const observations *data, const double *p) {
    enum { RUN = 16 };
    const double mu = p[MU], unit = 1 / data->variance, omega = p[OMEGA] * unit, alpha = p[ALPHA],
                 beta = p[BETA];
    double h = 1 + (data->mean - mu) * (data->mean - mu) * unit, square = h, sum = 0, product = 1;
    int exponents = 0;
    for (int first = 0; first < data->count; first += RUN) {
        for (int t = first; t < first + RUN && t < data->count; t++) {
            h = (omega + alpha * square) + beta * h;
            square = (data->y[t] - mu) * (data->y[t] - mu) * unit;
            sum += square / h;
            product *= h;
        }
        int exponent = 0;
        product = frexp(product, &exponent);
        exponents += exponent;
    }
    const double total = -0.5 * (sum + log(product) + exponents * M_LN2 +
                                 data->count * log(2 * M_PI * data->variance));
    return isfinite(total) ? total : -INFINITY;
}

double model_margin(const observations *data, const double *p) {
    if (!(isfinite(p[MU] + p[OMEGA]) && p[OMEGA] > 0 && p[ALPHA] >= 0 && p[BETA] >= 0 &&
          p[ALPHA] + p[BETA] < 1))
        return -1;
    return fmin(fmin(p[OMEGA] / data->variance, 1 - p[ALPHA] - p[BETA]), fmin(p[ALPHA], p[BETA]));
}

/* `free` is in unbounded coordinates, in which the feasible set's boundary is no obstacle. */
static double height_at(const void *context, const double *free) {
    const observations *data = context;
    double p[MODEL_PARAMETERS];
    p[MU] = data->mean + sqrt(data->variance) * free[MU];
    p[OMEGA] = data->variance * (FLOOR + free[OMEGA] * free[OMEGA]);
    p[ALPHA] = CEILING * sin(free[ALPHA]) * sin(free[ALPHA]);
    p[BETA] = (CEILING - p[ALPHA]) * sin(free[BETA]) * sin(free[BETA]);
    return model_log_likelihood(data, p);
}

double model_climb(const observations *data, const double *p, double negligible, double enough) {
    double free[MODEL_PARAMETERS];
    free[MU] = (p[MU] - data->mean) / sqrt(data->variance);
    free[OMEGA] = sqrt(fmax(p[OMEGA] / data->variance - FLOOR, 0));
    free[ALPHA] = atan2(sqrt(p[ALPHA]), sqrt(fmax(CEILING - p[ALPHA], 0)));
    free[BETA] = atan2(sqrt(p[BETA]), sqrt(fmax(CEILING - p[ALPHA] - p[BETA], 0)));
    return powell_climb(&(landscape){MODEL_PARAMETERS, height_at, data}, free, negligible, enough);
}

void model_start(const observations *data, int which, double *p) {
    static const double starts[MODEL_STARTS][2] = {
        {0.01, 0.98}, {0.06, 0.88}, {0.15, 0.55}, {0.1, 0.05}};
    p[MU] = data->mean;
    p[ALPHA] = starts[which][0];
    p[BETA] = starts[which][1];
    p[OMEGA] = data->variance * (1 - p[ALPHA] - p[BETA]);
}

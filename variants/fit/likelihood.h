/* The check's own GARCH(1,1) likelihood, in the data's unit. It shares no code with the variants'
 * loss. */
#pragma once

enum { MODEL_PARAMETERS = 4, MODEL_STARTS = 4 };

typedef struct observations {
    const double *y;
    int count;
    double mean, variance;
} observations;

/* `p` is as a fit reports it. */
double model_log_likelihood(const observations *data, const double *p);

/* How far inside the feasible set `p` is, in a measure that has no unit; negative if it is outside.
 */
double model_margin(const observations *data, const double *p);

/* The log-likelihood that powell_climb reaches from `p`. */
double model_climb(const observations *data, const double *p, double negligible, double enough);

void model_start(const observations *data, int which, double *p);

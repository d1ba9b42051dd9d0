#include "variants/expm/precise/time_steps.h"

#include <gputune/random.h>

#include "variants/expm/precise/expansion.h"

#include <float.h>
#include <string.h>

/* Past these no dtype is in sight of the result. */
static const long double VANISHED = 1e-2000L, OVERFLOWED = 1e2000L;

/* The vectors are `scale` times those in y. One more column travels beside them, and is given
 * random errors like those of each step, in units of DD_ROUNDOFF. It ends as a sample of the error.
 */
typedef struct evolution {
    expansion series;
    int64_t n;
    int columns, steps;
    dd *y;
    long double scale;
    double left; /* of the time, which starts at 1 */
    /* The logarithmic norm: in the 1-norm or the maximum norm, exp(t A) is under exp(t growth). */
    double growth;
} evolution;

size_t time_steps_workspace_bytes(int64_t n, int columns) {
    return (4 * (size_t)n * (size_t)(columns + 1) + MOST_CHEBYSHEV_TERMS) * sizeof(dd);
}

/* Gershgorin's discs, by rows or by columns, whichever reach less far to the right. Chebyshev's
 * series is for a large norm whose discs hardly cross the imaginary axis. */
static void choose_series(evolution *e, const gt_operand *a) {
    const int32_t *starts = a->data[GT_ROW_STARTS], *columns = a->data[GT_COLUMNS];
    long double *diagonal = (long double *)e->series.term, *radii = diagonal + e->n, trace = 0;
    memset(diagonal, 0, 3 * (size_t)e->n * sizeof *diagonal);
    for (int64_t row = 0; row < e->n; row++) {
        for (int32_t i = starts[row]; i < starts[row + 1]; i++) {
            const double value = gt_real_at(a->data[GT_VALUES], a->dtype == GT_F32, i);
            if (columns[i] == row)
                trace += diagonal[row] = value;
            else
                radii[row] += fabs(value), radii[e->n + columns[i]] += fabs(value);
        }
    }
    long double lowest[2] = {INFINITY, INFINITY}, highest[2] = {-INFINITY, -INFINITY};
    for (int64_t i = 0; i < 2 * e->n; i++) {
        lowest[i / e->n] = fminl(lowest[i / e->n], diagonal[i % e->n] - radii[i]);
        highest[i / e->n] = fmaxl(highest[i / e->n], diagonal[i % e->n] + radii[i]);
    }
    const int tighter = highest[1] < highest[0];
    expansion *s = &e->series;
    e->growth = (double)highest[tighter];
    s->radius = (double)fminl((highest[tighter] - lowest[tighter]) / 2, DBL_MAX);
    s->is_chebyshev = s->radius > 32 && e->growth <= s->radius / 64;
    s->center = (double)(s->is_chebyshev ? (highest[tighter] + lowest[tighter]) / 2 : trace / e->n);
}

static dd *row_of(const evolution *e, dd *vectors, int64_t row) {
    return vectors + row * e->series.width;
}

static void add_errors(evolution *e, double roundoffs, uint64_t key) {
    for (int64_t row = 0; row < e->n; row++) {
        dd *y = row_of(e, e->y, row);
        double size = 0;
        for (int c = 0; c < e->columns; c++) size += fabs(y[c].high);
        y[e->columns] =
            dd_add(y[e->columns], dd_of(roundoffs * size * gt_random_uniform(key, (uint64_t)row)));
    }
}

/* y = from, scaled to a largest element near 1. */
static void take_vectors(evolution *e, const dd *from) {
    const int64_t count = e->n * e->series.width;
    double largest = 0;
    for (int64_t i = 0; i < count; i += e->series.width)
        for (int c = 0; c < e->columns; c++)
            if (fabs(from[i + c].high) > largest) largest = fabs(from[i + c].high);
    const int exponent = largest > 0 ? ilogb(largest) : 0;
    for (int64_t i = 0; i < count; i++) e->y[i] = dd_ldexp(from[i], -exponent);
    e->scale = largest > 0 ? ldexpl(e->scale, exponent) : 0;
}

static long double column_norm(const evolution *e, int c) {
    long double squares = 0;
    for (int64_t row = 0; row < e->n; row++) {
        const long double value = row_of(e, e->y, row)[c].high;
        squares += value * value;
    }
    return sqrtl(squares);
}

static long double sampled_error(const evolution *e) {
    return SAMPLE_MARGIN * DD_ROUNDOFF * column_norm(e, e->columns);
}

/* If A y = rate y + r, then exp(t A) y is exp(t rate) y, to within t |r| times the most that a
 * vector can grow. Where that is close enough, it gives each column's factor and the error. */
static bool is_steady(evolution *e, double tolerance, long double *factors, long double *error) {
    expansion_multiply(&e->series, e->y);
    const long double growth = sqrtl(e->n) * expl((long double)e->growth * e->left);
    long double drift = 0, size = 0;
    for (int c = 0; c < e->columns; c++) {
        const long double norm = column_norm(e, c);
        long double rate = 0, squares = 0;
        for (int64_t i = c; i < e->n * e->series.width && norm > 0; i += e->series.width)
            rate += dd_value(e->y[i]) * dd_value(e->series.term[i]) / (norm * norm);
        for (int64_t i = c; i < e->n * e->series.width; i += e->series.width) {
            const long double residual = dd_value(e->series.term[i]) - rate * dd_value(e->y[i]);
            squares += residual * residual;
        }
        factors[c] = expl(rate * e->left);
        drift += e->left * sqrtl(squares) * fmaxl(growth, factors[c]);
        size = hypotl(size, factors[c] * norm);
    }
    *error = drift + growth * sampled_error(e);
    return isfinite(*error) && drift <= tolerance / 1024 * size;
}

static bool has_left_the_range(const evolution *e) {
    return e->scale < VANISHED || e->scale > OVERFLOWED ||
           logl(e->scale * e->n) + (long double)e->growth * e->left < logl(VANISHED) / 4;
}

/* Longer steps make Chebyshev's series cheaper, so while they grow the rest may be one step. */
static double products_to_come(const evolution *e, double h, int terms, bool is_growing) {
    const double longest = fmin(expansion_longest_step(&e->series), e->left);
    return e->series.is_chebyshev && is_growing
               ? e->left / longest * expansion_chebyshev_terms(&e->series, longest)
               : e->left / h * terms;
}

static evolution start(const precise_job *job, const long double *x) {
    const int64_t n = job->a->shape[0], count = n * (job->columns + 1);
    evolution e = {.n = n, .columns = job->columns, .y = job->workspace, .scale = 1, .left = 1};
    e.series = (expansion){.a = job->a,
                           .width = job->columns + 1,
                           .term = e.y + count,
                           .before = e.y + 2 * count,
                           .sum = e.y + 3 * count,
                           .coefficients = e.y + 4 * count};
    choose_series(&e, job->a);
    for (int64_t row = 0; row < n; row++)
        for (int c = 0; c <= e.columns; c++)
            row_of(&e, e.y, row)[c] = dd_of(c < e.columns ? (double)x[row * e.columns + c] : 0);
    take_vectors(&e, e.y);
    add_errors(&e, 1, 0);
    return e;
}

static void accept_step(evolution *e, double h, expansion_outcome step) {
    e->scale *= step.factor;
    e->left -= h;
    take_vectors(e, e->series.sum);
    add_errors(e, step.cancellation * step.terms + h * (e->series.radius + fabs(e->series.center)),
               (uint64_t)++e->steps);
}

bool time_steps_compute(const precise_job *job, double most_products, long double *x,
                        precise_outcome *out) {
    enum { STEPS_AFTER_A_FAILURE = 8, EASY_TAYLOR_TERMS = 70, PRODUCTS_TO_SETTLE = 6000 };
    evolution e = start(job, x);
    expansion *s = &e.series;
    long double factors[MOST_PROBES], error = 0;
    bool steady = false;
    /* Steps are powers of two, so that the time is counted without rounding. */
    const double first_reach = (s->is_chebyshev ? 64 : 256) / (job->is_reference ? 2.0 : 1.0);
    double h = exp2(floor(log2(fmin(first_reach / s->radius, 1))));
    for (int held = 0; e.left > 0 && !steady && !has_left_the_range(&e);) {
        h = fmin(h, e.left);
        const expansion_outcome step = expansion_step(s, h, e.y);
        if (s->products > most_products && !(step.terms && h == e.left)) return false;
        if (!step.terms) {
            h /= 2;
            held = STEPS_AFTER_A_FAILURE;
            continue;
        }
        accept_step(&e, h, step);
        if (e.left == 0) break;
        steady = s->is_chebyshev && is_steady(&e, job->tolerance, factors, &error);
        const bool is_growing = held-- <= 0 && (s->is_chebyshev || step.terms < EASY_TAYLOR_TERMS);
        /* Steps that cannot reach the end get a share of the work, in case they end early. */
        const double next = is_growing && s->is_chebyshev ? 2 * step.terms : step.terms;
        if (!steady && s->products + next > fmin(most_products / 3, PRODUCTS_TO_SETTLE) &&
            s->products + products_to_come(&e, h, step.terms, is_growing) > most_products)
            return false;
        if (is_growing) h = fmin(h * (s->is_chebyshev ? 4 : 2), expansion_longest_step(s));
    }

    long double size = 0;
    for (int c = 0; c < e.columns; c++) {
        if (!steady) factors[c] = 1;
        size = hypotl(size, factors[c] * column_norm(&e, c));
    }
    /* Each step's factor has rounded in long double. */
    if (!steady) error = sampled_error(&e);
    error += (e.steps + 2) * LDBL_EPSILON * size;
    const bool has_vanished = e.left > 0 && !steady && e.scale <= OVERFLOWED;
    const long double scale = has_vanished ? 0 : fminl(e.scale, OVERFLOWED);
    for (int64_t row = 0; row < e.n; row++)
        for (int c = 0; c < e.columns; c++)
            x[row * e.columns + c] = scale * factors[c] * dd_value(row_of(&e, e.y, row)[c]);
    *out = (precise_outcome){scale * error, (int)s->products, e.steps};
    return true;
}

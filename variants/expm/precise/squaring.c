#include "variants/expm/precise/squaring.h"

#include <gputune/random.h>

#include "variants/expm/precise/double_double.h"

#include <cblas.h>
#include <float.h>
#include <string.h>

/* The Taylor polynomial of this degree is exact to double-double for a norm of 2^-HEADROOM. */
enum { DEGREE = 13, HEADROOM = 6 };

enum { THREADED_FROM = 48, VANISHED_EXPONENT = -4000 };

/* The five FP64 products that follow the errors cost this share of one in double-double. */
static const double TRACKING_WORK = 0.25;

typedef struct span {
    int32_t first, end;
} span;

/* The matrix is X = 2^exponent (J + E), where J is diagonal with ones and zeros. A diagonal entry
 * keeps its one apart while it is near 1, so that slow modes lose no digits beside fast ones. */
typedef struct squaring {
    int64_t n;
    dd *e, *spare, *scaled_a;
    double *ones;
    int exponent;
    span *nonzeros; /* of each row of a product's right factor */
    /* Of the error in J + E, entry by entry. The bound is close where no entries cancel, as in
     * stiff decay. The sample is of random errors, and serves where they do, as in a rotation. */
    double *bound, *sample;
    double *rounded, *product;
    double work_left;
    int squared;
} squaring;

size_t squaring_workspace_bytes(int64_t n) {
    return (size_t)(n * n) * (3 * sizeof(dd) + 4 * sizeof(double)) +
           (size_t)n * (sizeof(double) + sizeof(span));
}

static squaring lay_out(int64_t n, void *workspace) {
    squaring s = {.n = n, .e = workspace};
    s.spare = s.e + n * n;
    s.scaled_a = s.spare + n * n;
    s.bound = (double *)(s.scaled_a + n * n);
    s.sample = s.bound + n * n;
    s.rounded = s.sample + n * n;
    s.product = s.rounded + n * n;
    s.ones = s.product + n * n;
    s.nonzeros = (span *)(s.ones + n);
    return s;
}

static int halvings_of(long double norm) {
    return norm > 0 ? (int)fmax(ilogbl(norm) + 1 + HEADROOM, 0) : 0;
}

double squaring_work(int64_t n, long double norm) {
    return pow((double)n, 3) * (DEGREE + (1 + TRACKING_WORK) * halvings_of(norm));
}

static void load(squaring *s, const gt_operand *a, int halvings) {
    const int32_t *starts = a->data[GT_ROW_STARTS], *columns = a->data[GT_COLUMNS];
    const bool dense = a->format == GT_DENSE;
    const int64_t n = s->n;
    for (int64_t row = 0; row < n; row++) {
        s->ones[row] = 1;
        for (int64_t i = dense ? row * n : starts[row];
             i < (dense ? (row + 1) * n : starts[row + 1]); i++) {
            const int64_t at = dense ? i : row * n + columns[i];
            const double value = gt_real_at(a->data[GT_VALUES], a->dtype == GT_F32, i);
            s->scaled_a[at] = dd_of(ldexp(value, -halvings));
            if (value != 0 && fabs(s->scaled_a[at].high) < DBL_MIN / DD_ROUNDOFF)
                s->bound[at] = s->sample[at] = DBL_TRUE_MIN;
        }
    }
}

WITH_FMA static void multiply_row(const squaring *s, const dd *left, dd *restrict out) {
    memset(out, 0, (size_t)s->n * sizeof *out);
    for (int64_t k = 0; k < s->n; k++) {
        const dd factor = left[k], *restrict right = s->e + k * s->n;
        const span within = s->nonzeros[k];
        if (factor.high == 0) continue;
        for (int64_t j = within.first; j < within.end; j++)
            out[j] = dd_accumulate(out[j], factor, right[j]);
    }
}

/* spare = left E, not yet normalised. False if `times` such products are more than the work left.
 * Zeros cost nothing, so a banded or triangular matrix may be larger than a full one. */
static bool multiply(squaring *s, const dd *left, int times) {
    const int64_t n = s->n;
    for (int64_t k = 0; k < n; k++) {
        span within = {0, (int32_t)n};
        while (within.first < within.end && s->e[k * n + within.first].high == 0) within.first++;
        while (within.first < within.end && s->e[k * n + within.end - 1].high == 0) within.end--;
        s->nonzeros[k] = within;
    }
    double work = 0;
    for (int64_t row = 0; row < n; row++)
        for (int64_t k = 0; k < n; k++)
            if (left[row * n + k].high != 0) work += s->nonzeros[k].end - s->nonzeros[k].first;
    if (work * times > s->work_left) return false;
    s->work_left -= work;
#pragma omp parallel for schedule(dynamic, 4) if (n > THREADED_FROM)
    for (int64_t row = 0; row < n; row++) multiply_row(s, left + row * n, s->spare + row * n);
    return true;
}

/* E = exp(scaled A) - I, by Horner's rule. */
static bool approximate(squaring *s, int halvings) {
    for (int k = DEGREE; k >= 1; k--) {
        const dd reciprocal = dd_divide(dd_of(1), dd_of(k));
        if (!multiply(s, s->scaled_a, k + halvings)) return false;
        for (int64_t i = 0; i < s->n * s->n; i++)
            s->e[i] = dd_multiply(dd_add(s->spare[i], s->scaled_a[i]), reciprocal);
    }
    return true;
}

static dd entry(const squaring *s, int64_t row, int64_t column) {
    const dd stored = s->e[row * s->n + column];
    return row == column ? dd_add(stored, dd_of(s->ones[row])) : stored;
}

static void note_rounding(squaring *s) {
    for (int64_t i = 0; i < s->n * s->n; i++) {
        const double size = DD_ROUNDOFF * fabs(s->e[i].high);
        s->bound[i] += size;
        s->sample[i] += size * gt_random_uniform((uint64_t)s->squared, (uint64_t)i);
    }
}

/* product = left right + keep product, in FP64. */
static void multiply_rounded(squaring *s, const double *left, const double *right, double keep) {
    const int n = (int)s->n;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, left, n, right, n, keep,
                s->product, n);
}

/* The square of E rounds in proportion to |E| |E|, which is far more than itself where it cancels.
 * The bound has that already. */
static void sample_cancellation(squaring *s) {
    const uint64_t key = ~(uint64_t)s->squared;
    for (int64_t i = 0; i < s->n * s->n; i++) s->rounded[i] = fabs(s->e[i].high);
    multiply_rounded(s, s->rounded, s->rounded, 0);
    for (int64_t i = 0; i < s->n * s->n; i++)
        s->sample[i] += DD_ROUNDOFF * s->product[i] * gt_random_uniform(key, (uint64_t)i);
}

/* An error D in X becomes X D + D X in its square. */
static void propagate(squaring *s, double *errors, bool by_magnitudes) {
    const int64_t n = s->n;
    for (int64_t row = 0; row < n; row++) {
        for (int64_t column = 0; column < n; column++) {
            const double value = entry(s, row, column).high;
            s->rounded[row * n + column] = by_magnitudes ? fabs(value) : value;
        }
    }
    multiply_rounded(s, s->rounded, errors, 0);
    multiply_rounded(s, errors, s->rounded, 1);
    memcpy(errors, s->product, (size_t)(s->n * s->n) * sizeof *errors);
}

/* Moves the ones of entries that have decayed into E, and keeps a small X from underflowing. */
static void rescale(squaring *s) {
    double largest = 0;
    for (int64_t i = 0; i < s->n; i++) {
        const dd diagonal = entry(s, i, i);
        if (fabs(diagonal.high) < 0.5) s->e[i * s->n + i] = diagonal, s->ones[i] = 0;
        largest = fmax(largest, s->ones[i]);
    }
    for (int64_t i = 0; i < s->n * s->n; i++) largest = fmax(largest, fabs(s->e[i].high));
    const int by = largest > 0 ? (int)fmin(ilogb(largest), -s->exponent) : 0;
    for (int64_t i = 0; i < s->n * s->n && by != 0; i++) {
        s->e[i] = dd_ldexp(s->e[i], -by);
        s->bound[i] = ldexp(s->bound[i], -by);
        s->sample[i] = ldexp(s->sample[i], -by);
    }
    s->exponent += by;
}

/* (J + E)^2 = J + (E^2 + J E + E J). */
static bool square(squaring *s, int squarings_left) {
    const int64_t n = s->n;
    if (!multiply(s, s->e, squarings_left)) return false;
    propagate(s, s->bound, true);
    propagate(s, s->sample, false);
    sample_cancellation(s);
    for (int64_t row = 0; row < n; row++)
        for (int64_t j = 0, i = row * n; j < n; j++, i++)
            s->e[i] = dd_normalised(
                dd_accumulate(s->spare[i], s->e[i], dd_of(s->ones[row] + s->ones[j])));
    s->exponent *= 2;
    s->squared++;
    note_rounding(s);
    rescale(s);
    return true;
}

/* The Frobenius norms of J + E and of its error, the latter by the bound and by the sample. */
typedef struct norms {
    long double of_x, bound, sample;
} norms;

static norms measure(const squaring *s) {
    norms squares = {0};
    for (int64_t row = 0; row < s->n; row++) {
        for (int64_t j = 0, i = row * s->n; j < s->n; j++, i++) {
            const long double value = entry(s, row, j).high;
            squares.of_x += value * value;
            squares.bound += (long double)s->bound[i] * s->bound[i];
            squares.sample += (long double)s->sample[i] * s->sample[i];
        }
    }
    /* A sample is trusted no further than errors that every squaring doubles. */
    const long double of_x = sqrtl(squares.of_x), sample = SAMPLE_MARGIN * sqrtl(squares.sample),
                      doubled = ldexpl(DD_ROUNDOFF, s->squared) * of_x;
    return (norms){of_x, sqrtl(squares.bound), doubled > sample ? doubled : sample};
}

/* x = X x. Gives its error. */
static long double apply(const squaring *s, int columns, long double *x) {
    const int64_t n = s->n, count = n * columns;
    long double given_squares = 0, bound_squares = 0;
    for (int64_t i = 0; i < count; i++) given_squares += x[i] * x[i];
    const long double given = sqrtl(given_squares);
    const int exponent = given > 0 ? ilogbl(given) : 0;
    double *scaled = (double *)s->spare;
    for (int64_t i = 0; i < count; i++) scaled[i] = (double)ldexpl(x[i], -exponent);
    for (int64_t i = 0; i < count; i++) {
        dd sum = {0};
        long double bound = 0;
        for (int64_t k = 0, row = i / columns; k < n; k++) {
            const dd value = entry(s, row, k), factor = dd_of(scaled[k * columns + i % columns]);
            sum = dd_accumulate(sum, value, factor);
            bound += (s->bound[row * n + k] + DD_ROUNDOFF * fabs(value.high)) * fabs(factor.high);
        }
        x[i] = ldexpl(dd_value(sum), s->exponent + exponent);
        bound_squares += bound * bound;
    }
    /* A large x would bring entries that have underflowed back into range. */
    const long double lost = given > 256 * sqrtl(count) ? DBL_TRUE_MIN * given : 0;
    return ldexpl(lost + fminl(ldexpl(sqrtl(bound_squares), exponent), measure(s).sample * given),
                  s->exponent);
}

bool squaring_compute(const precise_job *job, long double norm, double most_work, long double *x,
                      precise_outcome *out) {
    const int64_t n = job->a->shape[0];
    const int halvings = halvings_of(norm) + job->is_reference;
    squaring s = lay_out(n, job->workspace);
    s.work_left = most_work - TRACKING_WORK * pow((double)n, 3) * halvings;
    if (s.work_left < 0) return false;
    memset(job->workspace, 0, squaring_workspace_bytes(n));
    load(&s, job->a, halvings);
    if (!approximate(&s, halvings)) return false;
    note_rounding(&s);

    norms found = measure(&s);
    bool has_digits = true;
    while (s.squared < halvings && s.exponent > VANISHED_EXPONENT && isfinite(found.of_x) &&
           has_digits) {
        if (!square(&s, halvings - s.squared)) return false;
        found = measure(&s);
        has_digits = !isfinite(found.of_x) || fminl(found.bound, found.sample) <= found.of_x / 64;
    }
    *out = (precise_outcome){ldexpl(fminl(found.bound, found.sample), s.exponent),
                             DEGREE + s.squared, s.squared};
    if (!has_digits)
        out->error = INFINITY;
    else if (!isfinite(found.of_x))
        x[0] = INFINITY, out->error = 0;
    else if (job->columns)
        out->error = apply(&s, job->columns, x);
    else
        for (int64_t i = 0; i < n * n; i++)
            x[i] = ldexpl(dd_value(entry(&s, i / n, i % n)), s.exponent);
    return true;
}

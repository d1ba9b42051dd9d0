#include "variants/expm/precise/expansion.h"

#include <string.h>

enum {
    MOST_TAYLOR_TERMS = 130,
    THREADED_FROM = 40000,
    ROWS_AT_A_TIME = 64,
    PREFETCH_DISTANCE = 24
};

#define ALWAYS_INLINE inline __attribute__((always_inline))

static const double MOST_CANCELLATION = 0x1p24;

/* next = factor (A - shift I) from + keep next, and then sum += weight next. */
typedef struct recurrence {
    const dd *from;
    dd *next;
    double shift, keep;
    dd factor, weight;
} recurrence;

/* The two halves of a few columns, kept apart so that each fills vector registers. */
typedef struct row_sums {
    double high[MOST_COLUMNS], low[MOST_COLUMNS];
} row_sums;

static ALWAYS_INLINE void add_multiple(row_sums *sums, int width, double factor, const dd *from) {
#pragma omp simd
    for (int c = 0; c < width; c++) {
        const dd total = dd_accumulate((dd){sums->high[c], sums->low[c]}, dd_of(factor), from[c]);
        sums->high[c] = total.high, sums->low[c] = total.low;
    }
}

/* It is inlined for each width, so that the loops over columns are unrolled. */
static ALWAYS_INLINE void recur_block(const expansion *s, recurrence r, int width, int64_t first,
                                      double *restrict of_term, double *restrict of_sum) {
    const int32_t *starts = s->a->data[GT_ROW_STARTS], *columns = s->a->data[GT_COLUMNS];
    const void *values = s->a->data[GT_VALUES];
    const bool single = s->a->dtype == GT_F32;
    const int64_t n = s->a->shape[0], end = first + ROWS_AT_A_TIME < n ? first + ROWS_AT_A_TIME : n,
                  last_prefetched = s->a->nonzeros - PREFETCH_DISTANCE;
    for (int64_t row = first; row < end; row++) {
        row_sums sums;
        for (int c = 0; c < width; c++) sums.high[c] = sums.low[c] = 0;
        add_multiple(&sums, width, -r.shift, r.from + row * width);
        for (int32_t i = starts[row]; i < starts[row + 1]; i++) {
            if (i < last_prefetched)
                __builtin_prefetch(r.from + (int64_t)columns[i + PREFETCH_DISTANCE] * width);
            add_multiple(&sums, width, gt_real_at(values, single, i),
                         r.from + (int64_t)columns[i] * width);
        }
        dd *restrict next = r.next + row * width, *restrict sum = s->sum + row * width;
        if (r.keep == 0) memset(next, 0, (size_t)width * sizeof *next);
#pragma omp simd
        for (int c = 0; c < width; c++) {
            const dd kept = {r.keep * next[c].high, r.keep * next[c].low},
                     term = dd_normalised(
                         dd_accumulate(kept, r.factor, dd_exact_sum(sums.high[c], sums.low[c]))),
                     total = dd_normalised(dd_accumulate(sum[c], r.weight, term));
            next[c] = term, sum[c] = total;
            of_term[c] += fabs(term.high);
            of_sum[c] += fabs(total.high);
        }
    }
}

WITH_FMA static void recur_rows(const expansion *s, const recurrence *r, int64_t first,
                                double *of_term, double *of_sum) {
    if (s->width == 2)
        recur_block(s, *r, 2, first, of_term, of_sum);
    else
        recur_block(s, *r, MOST_COLUMNS, first, of_term, of_sum);
}

/* Gives the 1-norm of each column of the new term, without its weight, and of the sum. */
static void recur(expansion *s, const recurrence *r, double *of_term, double *of_sum) {
    const int64_t n = s->a->shape[0];
    const bool is_large = (s->a->nonzeros + 4 * n) * s->width > THREADED_FROM;
    for (int c = 0; c < MOST_COLUMNS; c++) of_term[c] = of_sum[c] = 0;
#pragma omp parallel for if (is_large) reduction(+ : of_term[:MOST_COLUMNS], of_sum[:MOST_COLUMNS])
    for (int64_t first = 0; first < n; first += ROWS_AT_A_TIME)
        recur_rows(s, r, first, of_term, of_sum);
    s->products++;
}

void expansion_multiply(expansion *s, const dd *x) {
    double of_term[MOST_COLUMNS], of_sum[MOST_COLUMNS];
    recur(s, &(recurrence){.from = x, .next = s->term, .factor = dd_of(1)}, of_term, of_sum);
}

/* Coefficient k falls like exp(-k^2 / (2 h radius)). */
double expansion_chebyshev_terms(const expansion *s, double h) {
    return sqrt(150 * h * s->radius) + 20;
}

/* More than are needed on the real axis, since off it the polynomials grow. */
static int coefficient_count(const expansion *s, double h) {
    return (int)(1.25 * expansion_chebyshev_terms(s, h)) + 60;
}

double expansion_longest_step(const expansion *s) {
    return s->is_chebyshev ? exp2(floor(log2(1e9 / s->radius))) : 1;
}

/* exp(z (x - 1)) is the sum of c(k) T(k, x), where c(k) is 2 exp(-z) I(k, z) with Bessel's I, and
 * c(0) half that. The ratios of neighbours are stable backwards, and the c(k) add up to 1. */
static void find_coefficients(const expansion *s, double h, int count) {
    const dd two_over_z = dd_divide(dd_of(2), dd_multiply(dd_of(h), dd_of(s->radius)));
    dd *c = s->coefficients, ratio = {0}, total = c[0] = dd_of(1);
    for (int k = count - 1; k >= 1; k--)
        c[k] = ratio = dd_divide(dd_of(1), dd_add(dd_multiply(dd_of(k), two_over_z), ratio));
    for (int k = 1; k < count; k++) {
        c[k] = dd_multiply(c[k], k == 1 ? dd_of(2) : c[k - 1]);
        total = dd_add(total, c[k]);
    }
    for (int k = 0; k < count; k++) c[k] = dd_divide(c[k], total);
}

static recurrence recurrence_for(const expansion *s, double h, int k) {
    recurrence r = {.from = s->term, .next = s->before, .shift = s->center};
    r.keep = s->is_chebyshev && k > 1 ? -1 : 0;
    r.factor = s->is_chebyshev ? dd_divide(dd_of(k > 1 ? 2 : 1), dd_of(s->radius))
                               : dd_divide(dd_of(h), dd_of(k));
    r.weight = s->is_chebyshev ? s->coefficients[k] : dd_of(1);
    return r;
}

expansion_outcome expansion_step(expansion *s, double h, const dd *x) {
    const int count = s->is_chebyshev ? coefficient_count(s, h) : MOST_TAYLOR_TERMS;
    const expansion_outcome too_long = {0};
    if (s->is_chebyshev) find_coefficients(s, h, count);
    const dd first = s->is_chebyshev ? s->coefficients[0] : dd_of(1);
    double given[MOST_COLUMNS] = {0}, all_terms[MOST_COLUMNS] = {0};
    for (int64_t i = 0; i < s->a->shape[0] * s->width;) {
        for (int c = 0; c < s->width; c++, i++) {
            s->sum[i] = dd_multiply(first, s->term[i] = x[i]);
            given[c] += fabs(x[i].high);
        }
    }
    for (int c = 0; c < s->width; c++) all_terms[c] = first.high * given[c];

    for (int k = 1, quiet = 0; k < count; k++) {
        const recurrence r = recurrence_for(s, h, k);
        double of_term[MOST_COLUMNS], of_sum[MOST_COLUMNS], cancellation = 1;
        recur(s, &r, of_term, of_sum);
        s->before = s->term;
        s->term = r.next;
        quiet++;
        for (int c = 0; c < s->width; c++) {
            const double added = r.weight.high * of_term[c];
            /* A Taylor term this late that still grows fast will not have fallen by the last. */
            if (s->is_chebyshev ? added > MOST_CANCELLATION * given[c]
                                : k >= 8 && added > 4 * all_terms[c])
                return too_long;
            if (!isfinite(all_terms[c] += added)) return too_long;
            if (added > DD_ROUNDOFF * of_sum[c]) quiet = 0;
            if (all_terms[c] > 0) cancellation = fmax(cancellation, all_terms[c] / of_sum[c]);
        }
        if (quiet < 2) continue;
        if (cancellation > MOST_CANCELLATION) return too_long;
        const long double shift = (long double)s->center + (s->is_chebyshev ? s->radius : 0);
        return (expansion_outcome){k, cancellation, expl(h * shift)};
    }
    return too_long;
}

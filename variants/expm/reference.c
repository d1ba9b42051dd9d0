#include "variants/expm/reference.h"

#include "variants/common/csr.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Multiply-adds that a check may take: about a minute of 16 cores. */
static const double MOST_WORK = 3e11;

static double value_at(const gt_operand *a, int32_t i) {
    return gt_real_at(a->data[GT_VALUES], gt_dtype_is_single(a->dtype), i);
}

long double reference_norm(const gt_operand *a) {
    const int32_t *starts = a->data[GT_ROW_STARTS];
    long double norm = 0;
    for (int64_t row = 0; row < a->shape[0]; row++) {
        long double sum = 0;
        for (int32_t i = starts[row]; i < starts[row + 1]; i++) sum += fabs(value_at(a, i));
        norm = fmaxl(norm, sum);
    }
    return norm;
}

/* x = factor (x y + keep x). `turned` is scratch. */
static void multiply(int64_t n, long double factor, long double *x, const long double *y,
                     long double keep, long double *turned, long double *result) {
    for (int64_t i = 0; i < n * n; i++) turned[i] = y[i % n * n + i / n];
#pragma omp parallel for if (n > 32)
    for (int64_t i = 0; i < n * n; i++) {
        const long double *row = x + i / n * n, *column = turned + i % n * n;
        long double sum = 0;
        for (int64_t k = 0; k < n; k++) sum += row[k] * column[k];
        result[i] = factor * (sum + keep * x[i]);
    }
    memcpy(x, result, (size_t)(n * n) * sizeof *x);
}

static void add_identity(int64_t n, long double *x) {
    for (int64_t i = 0; i < n; i++) x[i * n + i] += 1;
}

static bool has_decayed(int64_t n, const long double *less_identity) {
    for (int64_t i = 0; i < n * n; i++)
        if (fabsl(less_identity[i] + (i % (n + 1) == 0)) > 0.5L / n) return false;
    return true;
}

enum { WHOLE_DEGREE = 10, WHOLE_HEADROOM = 5 };

static int halvings_of(long double norm) {
    return norm > 0 && ilogbl(norm) + 1 + WHOLE_HEADROOM > 0 ? ilogbl(norm) + 1 + WHOLE_HEADROOM
                                                             : 0;
}

/* It squares exp(A) - I, which loses nothing to a generous scaling, unless exp(A) itself gets
 * small. */
gt_status reference_whole(const gt_operand *a, long double *out, gt_error *error) {
    const int64_t n = a->shape[0];
    const int32_t *starts = a->data[GT_ROW_STARTS], *columns = a->data[GT_COLUMNS];
    long double *scaled = calloc(3 * (size_t)(n * n), sizeof *scaled);
    if (!scaled) return GT_FAIL(error, GT_NO_MEMORY, "out of memory for the reference");
    long double *turned = scaled + n * n, *spare = turned + n * n;
    const int halvings = halvings_of(reference_norm(a));
    for (int64_t row = 0; row < n; row++)
        for (int32_t i = starts[row]; i < starts[row + 1]; i++)
            scaled[row * n + columns[i]] = ldexpl(value_at(a, i), -halvings);
    for (int64_t i = 0; i < n * n; i++) out[i] = scaled[i] / WHOLE_DEGREE;
    for (int k = WHOLE_DEGREE - 1; k >= 1; k--) {
        add_identity(n, out);
        multiply(n, 1.0L / k, out, scaled, 0, turned, spare);
    }
    int done = 0;
    for (; done < halvings && !has_decayed(n, out) && isfinite(out[0]); done++)
        multiply(n, 1, out, out, 2, turned, spare);
    add_identity(n, out);
    for (; done < halvings && isfinite(out[0]); done++) multiply(n, 1, out, out, 0, turned, spare);
    free(scaled);
    return GT_OK;
}

typedef struct action {
    const gt_operand *a;
    int columns;
    long double shift, *term, *next, *sum;
    double work_left;
} action;

/* Adds the next term to the sum, and gives the largest magnitude in each column of both. */
static void add_term(action *act, long double factor, long double *of_term, long double *of_sum) {
    const int32_t *starts = act->a->data[GT_ROW_STARTS], *columns = act->a->data[GT_COLUMNS];
    const int64_t width = act->columns, n = act->a->shape[0];
    for (int c = 0; c < MOST_PROBES; c++) of_term[c] = of_sum[c] = 0;
#pragma omp parallel for reduction(max : of_term[:MOST_PROBES], of_sum[:MOST_PROBES])
    for (int64_t row = 0; row < n; row++) {
        for (int64_t c = 0; c < width; c++) {
            long double value = -act->shift * act->term[row * width + c];
            for (int32_t i = starts[row]; i < starts[row + 1]; i++)
                value += value_at(act->a, i) * act->term[columns[i] * width + c];
            act->next[row * width + c] = value *= factor;
            const long double total = act->sum[row * width + c] += value;
            if (fabsl(value) > of_term[c]) of_term[c] = fabsl(value);
            if (fabsl(total) > of_sum[c]) of_sum[c] = fabsl(total);
        }
    }
    long double *spent = act->term;
    act->term = act->next;
    act->next = spent;
    act->work_left -= (double)width * (double)(act->a->nonzeros + 8 * n);
}

/* Leaves exp(h (A - shift I)) x in the sum, and gives its terms; or 0 if the step is too long,
 * because the series converges slowly or cancels. */
static int try_step(action *act, long double h, const long double *x) {
    enum { MOST_TERMS = 70, MOST_CANCELLATION = 256 };
    const size_t bytes = (size_t)act->a->shape[0] * (size_t)act->columns * sizeof *x;
    memcpy(act->term, x, bytes);
    memcpy(act->sum, x, bytes);
    long double peak[MOST_PROBES] = {0}, of_term[MOST_PROBES], of_sum[MOST_PROBES];
    for (int k = 1, quiet = 0; k <= MOST_TERMS; k++) {
        add_term(act, h / k, of_term, of_sum);
        bool negligible = true, cancelled = false;
        for (int c = 0; c < act->columns; c++) {
            /* A term this late that still grows fast will not have fallen by the last. */
            if (k >= 6 && of_term[c] > 8 * peak[c]) return 0;
            peak[c] = fmaxl(peak[c], of_term[c]);
            negligible = negligible && of_term[c] <= 0x1p-64L * of_sum[c];
            cancelled = cancelled || !(peak[c] <= MOST_CANCELLATION * of_sum[c]);
        }
        quiet = negligible ? quiet + 1 : 0;
        if (quiet == 2) return cancelled ? 0 : k;
    }
    return 0;
}

/* False if the work ran out, or is bound to. */
static bool take_steps(action *act, long double *x) {
    enum { EASY_TERMS = 36 };
    const int64_t count = act->a->shape[0] * act->columns;
    long double largest = 0;
    for (long double left = 1, h = 1; left > 0 && largest < 1e400L;) {
        if (act->work_left < 0) return false;
        h = fminl(h, left);
        const int terms = try_step(act, h, x);
        if (!terms) {
            h /= 2;
            continue;
        }
        const long double growth = expl(h * act->shift);
        largest = 0;
        for (int64_t i = 0; i < count; i++)
            largest = fmaxl(largest, fabsl(x[i] = growth * act->sum[i]));
        left = largest == 0 ? 0 : left - h;
        if (terms < EASY_TERMS) h *= 2;
    }
    return true;
}

static gt_status apply_whole(const gt_operand *a, int columns, long double *x, gt_error *error) {
    const int64_t n = a->shape[0];
    long double *whole = malloc((size_t)(n * (n + columns)) * sizeof *whole);
    if (!whole) return GT_FAIL(error, GT_NO_MEMORY, "out of memory for the reference");
    long double *given = memcpy(whole + n * n, x, (size_t)(n * columns) * sizeof *x);
    const gt_status status = reference_whole(a, whole, error);
    for (int64_t i = 0; i < n * columns && status == GT_OK; i++) {
        x[i] = 0;
        for (int64_t k = 0; k < n; k++)
            x[i] += whole[i / columns * n + k] * given[k * columns + i % columns];
    }
    free(whole);
    return status;
}

/* Taylor steps cost in proportion to the norm, and squaring to its logarithm. The steps are given
 * as much work as squaring would take. */
gt_status reference_action(const gt_operand *a, int columns, long double *x, gt_error *error) {
    const int64_t n = a->shape[0], count = n * columns;
    if (n <= WHOLE_UP_TO) return apply_whole(a, columns, x, error);
    const long double norm = reference_norm(a);
    const double squaring = pow((double)n, 3) * (WHOLE_DEGREE + halvings_of(norm));
    long double *vectors = malloc(4 * (size_t)count * sizeof *vectors);
    if (!vectors) return GT_FAIL(error, GT_NO_MEMORY, "out of memory for the reference");
    action act = {
        a, columns, 0, vectors, vectors + count, vectors + 2 * count, fmin(squaring, MOST_WORK)};
    for (int32_t row = 0; row < n; row++) act.shift += csr_entry(a, row, row) / (long double)n;
    long double *moved = memcpy(vectors + 3 * count, x, (size_t)count * sizeof *x);
    const bool arrived = take_steps(&act, moved);
    if (arrived) memcpy(x, moved, (size_t)count * sizeof *x);
    free(vectors);
    if (arrived) return GT_OK;
    if (squaring <= MOST_WORK) return apply_whole(a, columns, x, error);
    return GT_FAIL(
        error, GT_INVALID,
        "with a norm of %.2Lg, the check of so large a matrix would take too long: lower scale",
        norm);
}

#include "variants/expm/precise/precise.h"

#include "variants/expm/accuracy.h"
#include "variants/expm/expm.h"
#include "variants/expm/precise/blocks.h"
#include "variants/expm/precise/time_steps.h"
#include "variants/expm/work_limit.h"

#include <string.h>

/* The result's own error may be this share of the tolerance, so that it can judge another. */
static const double OWN_SHARE = 1.0 / 16;

/* Multiply-adds in double-double that one core does in a second. */
static const double DENSE_RATE = 1e9, VECTOR_RATE = 5e8, PROBES_RATE = 1e9;

static size_t larger(size_t a, size_t b) { return a > b ? a : b; }

static size_t methods_bytes(int64_t n, int columns) {
    return larger(n <= LARGEST_SQUARED_N ? squaring_workspace_bytes(n) : 0,
                  columns ? larger(time_steps_workspace_bytes(n, columns), blocks_workspace_bytes())
                          : 0);
}

/* A copy of x comes first, for the second method that is tried. */
size_t precise_workspace_bytes(int64_t n, int columns) {
    return (size_t)(n * columns) * sizeof(long double) + methods_bytes(n, columns);
}

/* Gives the largest sum of magnitudes in a row. */
static gt_status inspect(const gt_operand *a, long double *norm, gt_error *error) {
    const int32_t *starts = a->data[GT_ROW_STARTS], *columns = a->data[GT_COLUMNS];
    const bool dense = a->format == GT_DENSE;
    const int64_t n = a->shape[0];
    *norm = 0;
    for (int64_t row = 0; row < n; row++) {
        long double sum = 0;
        for (int64_t i = dense ? row * n : starts[row];
             i < (dense ? (row + 1) * n : starts[row + 1]); i++) {
            const double value = gt_real_at(a->data[GT_VALUES], a->dtype == GT_F32, i);
            if (!isfinite(value))
                return must_be_finite(~(uint64_t)(dense ? i : row * n + columns[i]), n, error);
            sum += fabs(value);
        }
        *norm = fmaxl(*norm, sum);
    }
    return GT_OK;
}

/* Relative errors of a result: its own, and that of rounding it to the dtype. */
typedef struct errors {
    double own, rounding;
    bool overflows;
} errors;

static errors errors_of(const precise_job *job, gt_dtype dtype, const long double *x,
                        const precise_outcome *outcome) {
    const int64_t count = precise_count(job);
    long double squares = 0, rounding = 0;
    bool overflows = false;
    for (int64_t i = 0; i < count; i++) {
        const long double miss = x[i] - (dtype == GT_F32 ? (float)x[i] : (double)x[i]);
        overflows = overflows || !(fabsl(x[i]) <= largest_number(dtype));
        squares += x[i] * x[i];
        rounding += miss * miss;
    }
    const long double scale = error_scale(sqrtl(squares), (double)count, dtype, job->tolerance);
    return (errors){(double)(outcome->error / scale), (double)(sqrtl(rounding) / scale), overflows};
}

static gt_status must_be_usable(errors found, gt_dtype dtype, double tolerance, gt_error *error) {
    if (found.overflows && found.own < 1)
        return GT_FAIL(error, GT_INVALID,
                       "the exponential overflows %s, which ends at %.2g: scale the matrix down%s",
                       gt_dtype_name(dtype), largest_number(dtype),
                       dtype == GT_F32 ? ", or try dtype=f64" : "");
    if (must_meet_tolerance(found.own / OWN_SHARE, tolerance, GT_INVALID, error) != GT_OK)
        return GT_CONTEXT(error, GT_INVALID, "the result is too sensitive even for 32 digits");
    if (must_meet_tolerance(found.own + found.rounding, tolerance, GT_INVALID, error) != GT_OK)
        return GT_CONTEXT(error, GT_INVALID, "%s has too few digits", gt_dtype_name(dtype));
    return GT_OK;
}

/* Time steps get about as much work as squaring would take. They come first, since they follow x
 * alone, and so survive an exp(A) that overflows. */
static double most_products(const precise_job *job, double squaring_seconds) {
    const bool has_probes = job->columns > 1;
    const double each = (job->columns + 1) * (double)(job->a->nonzeros + 4 * job->a->shape[0]) /
                        (has_probes ? PROBES_RATE : VECTOR_RATE);
    /* Probes are for the check alone, which has to keep up with what a GPU can square. */
    const double most_seconds = has_probes ? 2 * MOST_SECONDS : MOST_SECONDS;
    /* A short product is not worth sharing among cores. */
    const double seconds = 1e-6 + fmax(each / usable_cores(), fmin(each, 1e-4));
    return fmax(fmin(most_seconds, 0.01 + squaring_seconds) / seconds,
                2 * SPARSE_PRODUCTS_ALWAYS_ALLOWED);
}

gt_status precise_compute(const precise_job *job, gt_dtype dtype, long double *x,
                          precise_outcome *out, gt_error *error) {
    const int64_t n = job->a->shape[0], given = n * job->columns;
    long double norm = 0, *kept = memcpy(job->workspace, x, (size_t)given * sizeof *x);
    GT_TRY(inspect(job->a, &norm, error));
    for (int64_t i = 0; i < given; i++)
        if (!isfinite(x[i]))
            return GT_FAIL(error, GT_INVALID, "element %" PRId64 " of v is NaN or infinite", i + 1);
    precise_job method = *job;
    method.workspace = kept + given;

    const double rate = DENSE_RATE * usable_cores(),
                 whole_seconds = n <= LARGEST_SQUARED_N ? squaring_work(n, norm) / rate : INFINITY,
                 blocks_seconds = job->columns ? blocks_work(job, norm) / DENSE_RATE : INFINITY;
    gt_status status = GT_DECLINED;
    if (job->columns &&
        time_steps_compute(&method, most_products(job, fmin(whole_seconds, blocks_seconds)), x,
                           out)) {
        const errors found = errors_of(job, dtype, x, out);
        status = must_be_usable(found, dtype, job->tolerance, error);
        if (status == GT_OK || found.own <= OWN_SHARE * job->tolerance) return status;
        memcpy(x, kept, (size_t)given * sizeof *x);
    }
    if (blocks_seconds <= MOST_SECONDS) {
        blocks_compute(&method, x, out);
        return must_be_usable(errors_of(job, dtype, x, out), dtype, job->tolerance, error);
    }
    if (n <= LARGEST_SQUARED_N && squaring_compute(&method, norm, MOST_SECONDS * rate, x, out))
        return must_be_usable(errors_of(job, dtype, x, out), dtype, job->tolerance, error);
    if (status != GT_DECLINED) return status;
    return GT_FAIL(error, GT_DECLINED,
                   "with %" PRId64 " rows and a norm of %.2Lg, the exponential would take too long "
                   "in double-double: scale the matrix down",
                   n, norm);
}

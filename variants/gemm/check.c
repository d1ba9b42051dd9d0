/* Checks every row of every C against A (B v) in long double, for a probe v with no entry near
 * zero. That takes n^2 operations a member, where forming the product again would take n^3.
 *
 * Row i's gap is measured against |a_i| |B diag(v)|_F + (n / 4) |c_i diag(v)|. The first term is
 * the size of the products that were rounded. The second allows for long sums whose rounding errors
 * all lean one way, as they do when the entries share a sign. */
#include "variants/gemm/check.h"

#include <gputune/random.h>

#include "variants/gemm/gemm.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { TOLERANCE_IN_ROUNDOFFS = 8 };

typedef struct extended {
    long double re, im;
} extended;

typedef struct row_sum {
    extended product;
    long double scale;
} row_sum;

static void make_probe(int n, extended *probe) {
    for (int j = 0; j < n; j++) {
        const double draw = gt_random_uniform(0, (uint64_t)j);
        probe[j] = (extended){draw + copysign(0.5, draw), 0};
    }
}

/* Gives row . v, and as the scale the squared norm of the row, weighted by the real v if asked. */
static row_sum row_times(const gt_operand *matrices, int64_t row, const extended *v,
                         bool weighted) {
    const int64_t n = matrices->shape[1];
    const bool single = gt_dtype_is_single(matrices->dtype),
               is_complex = gt_dtype_is_complex(matrices->dtype);
    long double sum_re = 0, sum_im = 0, squares = 0;
    for (int64_t j = 0, at = row * n; j < n; j++, at++) {
        const long double re =
            gt_real_at(matrices->data[GT_VALUES], single, is_complex ? 2 * at : at);
        const long double im =
            is_complex ? gt_real_at(matrices->data[GT_VALUES], single, 2 * at + 1) : 0;
        const long double term_re = weighted ? re * v[j].re : re * v[j].re - im * v[j].im;
        const long double term_im = weighted ? im * v[j].re : re * v[j].im + im * v[j].re;
        sum_re += term_re;
        sum_im += term_im;
        squares += weighted ? term_re * term_re + term_im * term_im : re * re + im * im;
    }
    return (row_sum){{sum_re, sum_im}, squares};
}

double gemm_reference_bytes(const gt_operand *a) {
    return (double)(a->shape[0] * a->shape[1]) * sizeof(row_sum);
}

gt_status gemm_reference(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                         int round, void **out, gt_error *error) {
    (void)seed, (void)round;
    const batch shape = batch_of(&problem->operands[GEMM_A]);
    row_sum *rows = malloc((size_t)(shape.count * shape.n) * sizeof *rows);
    if (!rows) return GT_FAIL(error, GT_NO_MEMORY, "out of memory for the reference");
    extended probe[GEMM_LARGEST_N] = {0};
    make_probe(shape.n, probe);
    /* Below the smallest normal number, rounding errors stop shrinking. */
    const long double underflow =
        (long double)shape.n * (gt_dtype_is_single(shape.dtype) ? FLT_MIN : DBL_MIN);
#pragma omp parallel for
    for (int64_t first = 0; first < shape.count * shape.n; first += shape.n) {
        extended b_probe[GEMM_LARGEST_N];
        long double b_squares = 0;
        for (int k = 0; k < shape.n; k++) {
            const row_sum sum = row_times(&operands[GEMM_B], first + k, probe, true);
            b_probe[k] = sum.product;
            b_squares += sum.scale;
        }
        for (int64_t row = first; row < first + shape.n; row++) {
            rows[row] = row_times(&operands[GEMM_A], row, b_probe, false);
            rows[row].scale = sqrtl(rows[row].scale * b_squares) + underflow;
        }
    }
    *out = rows;
    return GT_OK;
}

gt_status gemm_check(const gt_problem *problem, const void *reference, const gt_operand *operands,
                     gt_verdict *verdict, gt_error *error) {
    const batch shape = batch_of(&problem->operands[GEMM_A]);
    const row_sum *expected = reference;
    const double tolerance = TOLERANCE_IN_ROUNDOFFS * gt_dtype_roundoff(shape.dtype);
    extended probe[GEMM_LARGEST_N] = {0};
    make_probe(shape.n, probe);
    double worst = 0;
    int64_t first_bad = INT64_MAX;
#pragma omp parallel for reduction(max : worst) reduction(min : first_bad)
    for (int64_t row = 0; row < shape.count * shape.n; row++) {
        const row_sum got = row_times(&operands[GEMM_C], row, probe, true);
        const long double re = got.product.re - expected[row].product.re,
                          im = got.product.im - expected[row].product.im;
        const long double gap = sqrtl(re * re + im * im);
        const double relative =
            gap == 0 ? 0
                     : (double)(gap / (expected[row].scale + 0.25L * shape.n * sqrtl(got.scale)));
        worst = fmax(worst, isnan(relative) ? INFINITY : relative);
        if (!(relative <= tolerance) && row < first_bad) first_bad = row;
    }
    verdict->error = worst;
    verdict->tolerance = tolerance;
    if (first_bad == INT64_MAX) return GT_OK;
    return GT_FAIL(error, GT_WRONG, "%s, first in row %" PRId64 " of member %" PRId64,
                   isinf(worst) ? "C holds NaN or infinity, or was not written"
                                : "C is not A B to the dtype's precision",
                   first_bad % shape.n, first_bad / shape.n);
}

/* Judges every output. Half a unit in its last place is put down to the final rounding. The error
 * is what remains, as a share of what the accumulation is allowed, so the tolerance is 1. A sum
 * that was rounded to a narrow type on the way is far outside that where its terms cancel. */
#include "variants/matmul/check.h"

#include "variants/matmul/numbers.h"
#include "variants/matmul/reference.h"

#include <float.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { COLUMNS_AT_ONCE = 4096 };

/* GELU's steepest slope, and the error of the GPU's own tanh instruction. */
static const double GELU_SLOPE = 1.13, FAST_TANH_ERROR = 0x1p-10;

typedef struct judge {
    matmul_product product;
    originals own;
    const expected_sum *sums;
    origin *columns;
    double roundoff, least_step; /* of the output's type */
    double gelu_error;           /* relative to its argument */
    decoder outputs;
} judge;

typedef struct finding {
    double error, got, want;
    int64_t row, column; /* rows count through the batch */
} finding;

static double power_of_two_within(double x) {
    uint64_t bits = 0;
    memcpy(&bits, &x, sizeof x);
    bits &= (uint64_t)0x7FF << 52U;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static void judge_run(const judge *j, int64_t row, int64_t first, finding *worst) {
    const matmul_product *p = &j->product;
    const origin from = origin_of(row % p->m, j->own.rows);
    const expected_sum *sums = j->sums + (row / p->m * j->own.rows + from.line) * j->own.columns;
    const double roundoff = sum_roundoff(p->type);
    for (int64_t column = first; column < smaller(first + COLUMNS_AT_ONCE, p->n); column++) {
        const expected_sum sum = sums[j->columns[column].line];
        const double bias = p->has_bias ? decoded(&j->outputs, p->bias, column) : 0,
                     x = from.sign * j->columns[column].sign * sum.value + bias,
                     want = activated(x, p->activation),
                     got = decoded(&j->outputs, p->c, row * p->ldc + column);
        double allowed = sum.allowance + j->least_step;
        /* Some of cuBLAS's kernels round the whole sum before they add the bias. */
        if (p->has_bias) allowed += j->roundoff * fabs(sum.value) + 8 * roundoff * fabs(bias);
        if (p->activation == MATMUL_GELU) allowed = GELU_SLOPE * allowed + j->gelu_error * fabs(x);
        const double excess = fabs(got - want) - j->roundoff * power_of_two_within(got);
        if (excess <= worst->error * allowed) continue;
        *worst = (finding){isnan(excess) ? INFINITY : excess / allowed, got, want, row, column};
        if (isinf(worst->error)) return;
    }
}

static finding judge_all(const judge *j) {
    const matmul_product *p = &j->product;
    const int64_t rows = p->batch * p->m, runs = pieces_of(p->n, COLUMNS_AT_ONCE);
    finding worst = {0};
#pragma omp parallel if (rows * p->n > 1 << 16)
    {
        finding own = {0};
#pragma omp for schedule(static)
        for (int64_t i = 0; i < rows * runs; i++)
            if (!isinf(own.error)) judge_run(j, i / runs, i % runs * COLUMNS_AT_ONCE, &own);
#pragma omp critical
        if (own.error > worst.error || (own.error == worst.error && own.row < worst.row))
            worst = own;
    }
    return worst;
}

static gt_status judge_operands(judge *j, const gt_case *spec, const gt_operand *operands,
                                gt_verdict *verdict, gt_error *error) {
    matmul_product *p = &j->product;
    GT_TRY(product_of_case(spec, p, error));
    *p = product_at(*p, operands);
    const gt_dtype dtype = matmul_output_dtype(p->type);
    j->own = originals_of(spec, p);
    j->columns = origins_of(p->n, j->own.columns);
    if (!j->columns) return GT_FAIL(error, GT_NO_MEMORY, "out of memory for the check");
    decoder_start(&j->outputs, dtype);
    j->roundoff = gt_dtype_roundoff(dtype);
    /* f16 keeps its subnormal numbers. The wider types may flush theirs. */
    j->least_step = dtype == GT_F16 ? 0x1p-24 : dtype == GT_F64 ? DBL_MIN : FLT_MIN;
    /* GELU may be a pass of its own, over sums that have been rounded. */
    j->gelu_error = dtype == GT_F64 ? 16 * j->roundoff : GELU_SLOPE * j->roundoff + FAST_TANH_ERROR;

    const finding worst = judge_all(j);
    verdict->error = worst.error;
    verdict->tolerance = 1;
    if (worst.error <= 1) return GT_OK;
    char member[32] = "";
    if (p->batch > 1) snprintf(member, sizeof member, "%" PRId64 ", ", worst.row / p->m);
    gt_error_set(error, "c[%s%" PRId64 ", %" PRId64 "] is %.9g, and should be %.9g", member,
                 worst.row % p->m, worst.column, worst.got, worst.want);
    if (isinf(worst.error)) return GT_WRONG;
    return GT_CONTEXT(error, GT_WRONG, "the error is %.3g times what adding up in %s allows",
                      worst.error, p->type == MATMUL_F64 ? "f64" : "f32");
}

gt_status matmul_check(const gt_problem *problem, const void *reference, const gt_operand *operands,
                       gt_verdict *verdict, gt_error *error) {
    judge *j = calloc(1, sizeof *j);
    if (!j) return GT_FAIL(error, GT_NO_MEMORY, "out of memory for the check");
    j->sums = reference;
    const gt_status status = judge_operands(j, problem->spec, operands, verdict, error);
    free(j->columns);
    free(j);
    return status;
}

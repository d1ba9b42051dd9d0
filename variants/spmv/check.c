/* A sum of n products, in any order, is within about n round-offs of the sum of their magnitudes.
 * So a small row cannot hide behind a large one, and an empty row must be exactly zero. */
#include "variants/spmv/check.h"

#include "variants/spmv/spmv.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* For a long row in f32, that bound would pass an answer with whole terms left out. */
static const double LOOSEST = 0x1p-16;

typedef struct element {
    double value, slack;
} element;

double spmv_reference_bytes(int64_t elements) { return (double)elements * sizeof(element); }

/* The slack is infinite where a partial sum could overflow. */
static element element_of(const gt_operand *operands, int64_t row, int64_t vector) {
    const gt_operand *a = &operands[SPMV_A], *x = &operands[SPMV_X];
    const int32_t *starts = a->data[GT_ROW_STARTS], *columns = a->data[GT_COLUMNS];
    const int64_t count = vectors_in(x);
    const bool single = a->dtype == GT_F32;
    long double sum = 0, magnitudes = 0;
    for (int32_t i = starts[row]; i < starts[row + 1]; i++) {
        const long double term =
            (long double)gt_real_at(a->data[GT_VALUES], single, i) *
            gt_real_at(x->data[GT_VALUES], single, columns[i] * count + vector);
        sum += term;
        magnitudes += fabsl(term);
    }
    if (!(magnitudes <= (single ? FLT_MAX : DBL_MAX))) return (element){0, INFINITY};
    const double terms = starts[row + 1] - starts[row], roundoff = single ? 0x1p-24 : 0x1p-53,
                 underflow = terms * (single ? FLT_MIN : DBL_MIN);
    return (element){(double)sum,
                     fmin((terms + 2) * roundoff, LOOSEST) * (double)magnitudes + underflow};
}

gt_status spmv_reference(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                         int round, void **out, gt_error *error) {
    (void)problem, (void)seed, (void)round;
    const gt_operand *a = &operands[SPMV_A];
    const int64_t rows = a->shape[0], count = vectors_in(&operands[SPMV_X]);
    element *expected = malloc((size_t)(rows * count) * sizeof *expected);
    if (!expected) return GT_FAIL(error, GT_NO_MEMORY, "out of memory for the reference");
    int64_t overflowing = rows;
#pragma omp parallel for schedule(dynamic, 256)                                                    \
    reduction(min                                                                                  \
              : overflowing) if (a->nonzeros * count > 1 << 16)
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t vector = 0; vector < count; vector++) {
            const element found = expected[row * count + vector] =
                element_of(operands, row, vector);
            if (isinf(found.slack) && row < overflowing) overflowing = row;
        }
    }
    if (overflowing == rows) {
        *out = expected;
        return GT_OK;
    }
    free(expected);
    return GT_FAIL(error, GT_INVALID,
                   "the terms of row %" PRId64 " of A x, counting from 1, are too large for %s",
                   overflowing + 1, gt_dtype_name(a->dtype));
}

/* In units of the slack. NaN counts as infinite. */
static double miss_at(const element *expected, const gt_operand *y, int64_t i) {
    const double miss =
        fabs(gt_real_at(y->data[GT_VALUES], y->dtype == GT_F32, i) - expected[i].value);
    return miss == 0 ? 0 : isnan(miss) ? INFINITY : miss / expected[i].slack;
}

gt_status spmv_check(const gt_problem *problem, const void *reference, const gt_operand *operands,
                     gt_verdict *verdict, gt_error *error) {
    (void)problem;
    const element *expected = reference;
    const gt_operand *y = &operands[SPMV_Y];
    const int64_t count = vectors_in(y), elements = y->shape[0] * count;
    double worst = 0;
#pragma omp parallel for reduction(max : worst) if (elements > 1 << 18)
    for (int64_t i = 0; i < elements; i++) {
        const double miss = miss_at(expected, y, i);
        if (miss > worst) worst = miss;
    }
    verdict->error = worst;
    verdict->tolerance = 1;
    if (worst <= 1) return GT_OK;
    int64_t i = 0;
    while (miss_at(expected, y, i) <= 1) i++;
    return GT_FAIL(error, GT_WRONG,
                   "row %" PRId64 " of vector %" PRId64
                   ", counting from 1, is %.17g, and must be within %.2g of %.17g",
                   i / count + 1, i % count + 1,
                   gt_real_at(y->data[GT_VALUES], y->dtype == GT_F32, i), expected[i].slack,
                   expected[i].value);
}

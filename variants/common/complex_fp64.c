#include "variants/common/complex_fp64.h"

#include "variants/common/openblas.h"

#include <omp.h>
#include <stdlib.h>

void fp64_load(const gt_operand *operand, int64_t i, complex_fp64 *out) {
    const gt_operand copy = *operand; /* which `out` cannot alias */
    for (int64_t at = 0; at < copy.strides[0]; at++)
        out[at] = fp64_at(&copy, i * copy.strides[0] + at);
}

void fp64_store(const gt_operand *operand, int64_t i, const complex_fp64 *values) {
    for (int64_t at = 0; at < operand->strides[0]; at++)
        fp64_put(operand, i * operand->strides[0] + at, values[at]);
}

double fp64_squares(const complex_fp64 *values, int count) {
    return sum_of_squares(GT_C128, values, count);
}

void fp64_product(int n, const complex_fp64 *a, const complex_fp64 *b, complex_fp64 *c) {
    openblas_product((batch){GT_C128, n, 1}, a, b, c);
}

typedef struct job {
    fp64_work *work;
    const void *context;
    complex_fp64 *scratch;
    size_t each; /* elements for a thread */
} job;

static void with_scratch(const void *context, int64_t i, int thread) {
    const job *j = context;
    j->work(j->context, i, j->scratch + (size_t)thread * j->each);
}

gt_status fp64_for_members(batch shape, int matrices, fp64_work *work, const void *context,
                           gt_error *error) {
    /* The extra keeps threads off each other's cache lines. */
    job j = {work, context, NULL, (size_t)matrices * (size_t)shape.n * (size_t)shape.n + 16};
    j.scratch = calloc((size_t)omp_get_max_threads() * j.each, sizeof(complex_fp64));
    if (!j.scratch) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    openblas_for_members(shape.count, omp_get_max_threads(), with_scratch, &j);
    free(j.scratch);
    return GT_OK;
}

#include "variants/expm/dense/series.h"

#include <math.h>

enum { SUM, A, TERM, NEXT };

gt_status series_create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    series *s = gt_plan_state(plan);
    return algebra_create(plan, &device_algebra, operands,
                          param_is(plan, "buffers", "allocate") ? TERM : NEXT + 1, &s->al, error);
}

gt_status series_add(const series *s, const void *latest, void *sum, gt_error *error) {
    const device_state *device = s->al.state;
    const int64_t count = s->al.n * s->al.n;
    return cublas_status(device->dtype == GT_F32
                             ? cublasSaxpy_64(device->blas, count, &(float){1}, latest, 1, sum, 1)
                             : cublasDaxpy_64(device->blas, count, &(double){1}, latest, 1, sum, 1),
                         "axpy", error);
}

gt_status series_run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    series *s = gt_plan_state(plan);
    algebra *al = &s->al;
    const bool allocates = param_is(plan, "buffers", "allocate");
    square_survey of_a;
    gt_plan_stage(plan, "start");
    GT_TRY(algebra_begin(al, operands, &of_a, error));
    const int squarings = of_a.largest > 1 ? (int)ceil(log2(of_a.largest)) : 0;
    s->scaled_largest = ldexp(of_a.largest, -squarings);
    s->bound = 1;

    void *latest = al->m[TERM], *next = al->m[NEXT];
    if (allocates) GT_TRY(device_alloc(plan, al->matrix_bytes, &latest, error));
    GT_TRY(al->ops->add(al, 1, 0, NULL, latest, error));
    GT_TRY(al->ops->add(al, 1, 0, NULL, al->m[SUM], error));
    double size = 1;
    for (int k = 1; size >= al->tolerance; k++) {
        if (k == MOST_SERIES_TERMS)
            return GT_FAIL(error, GT_FAILED, "the series has not converged after %d terms", k);
        gt_plan_stage(plan, "product");
        if (allocates) GT_TRY(device_alloc(plan, al->matrix_bytes, &next, error));
        GT_TRY(algebra_multiply(al, ldexp(1.0 / k, -squarings), latest, al->m[A], 0, next, error));
        if (allocates) GT_TRY(gt_plan_free(plan, latest, error));
        void *spent = latest;
        latest = next;
        next = spent;
        gt_plan_stage(plan, "sum");
        GT_TRY(CONTEXT_OF(series_step *, plan)(s, k, latest, al->m[SUM], &size, error));
        if (!isfinite(size)) return GT_FAIL(error, GT_FAILED, "term %d of the series overflows", k);
    }
    gt_plan_stage(plan, "squaring");
    approximant x = {.at = al->m[SUM], .spare = latest, .squarings = squarings};
    for (int i = 0; i < squarings; i++) GT_TRY(algebra_square(al, &x, error));
    return algebra_finish(al, x, &of_a, operands, error);
}

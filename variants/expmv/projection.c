#include "variants/expmv/projection.h"

#include "variants/expm/accuracy.h"
#include "variants/expm/work_limit.h"

#include <math.h>
#include <string.h>

enum { VECTORS_BETWEEN_TESTS = 4, SMALL_DEGREE = 10 };

static const double SHORTEST_STEP = 1e-6;

gt_status projection_create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    projection *p = gt_plan_state(plan);
    GT_TRY(backend_create(plan, CONTEXT_OF(const backend_ops *, plan), &operands[EXPMV_A],
                          &p->backend, error));
    p->room = param_int(plan, "basis");
    /* Each product is followed by passes over the basis, and its share of small exponentials. */
    const gt_operand *a = &operands[EXPMV_A];
    const int64_t work = a->nonzeros + 2 * a->shape[0] * p->room;
    p->most_products = fmin(most_sparse_products(a->home, a->shape[0], work, 1),
                            MOST_SECONDS * 2e8 / pow(p->room, 3));
    const size_t bytes = (size_t)(p->room + 1) * (size_t)(p->room + 1) * sizeof(double);
    GT_TRY(host_alloc(plan, bytes, &p->hessenberg, error));
    GT_TRY(host_alloc(plan, 3 * bytes, &p->work, error));
    return backend_alloc(&p->backend, p->room + 1, &p->basis, error);
}

gt_status projection_prepare(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return backend_prepare(&((projection *)gt_plan_state(plan))->backend, &operands[EXPMV_A],
                           error);
}

/* x = factor x y + identity I, by columns. */
static void small_product(int64_t m, double factor, double *x, const double *y, double identity,
                          double *spare) {
    memset(spare, 0, (size_t)(m * m) * sizeof *spare);
    for (int64_t j = 0; j < m; j++)
        for (int64_t k = 0; k < m; k++)
            for (int64_t i = 0; i < m && y[j * m + k] != 0; i++)
                spare[j * m + i] += x[k * m + i] * y[j * m + k];
    for (int64_t i = 0; i < m * m; i++)
        x[i] = factor * spare[i] + (i % (m + 1) == 0 ? identity : 0);
}

/* Leaves the first column of exp(t H) in the work. H has a row more than its `count` columns and is
 * padded to a square, so that the last element is Saad's estimate of the error. */
static void small_exponential(const projection *p, int count, double t) {
    const int64_t m = count + 1;
    double *x = p->work, *scaled = x + m * m, *spare = scaled + m * m, norm = 0;
    for (int64_t j = 0; j < m; j++) {
        double sum = 0;
        for (int64_t i = 0; i < m; i++)
            sum += fabs(scaled[j * m + i] =
                            j < count && i <= j + 1 ? t * p->hessenberg[j * (p->room + 1) + i] : 0);
        norm = fmax(norm, sum);
    }
    const int squarings = norm > 0.125 ? ilogb(norm) + 4 : 0;
    for (int64_t i = 0; i < m * m; i++) {
        scaled[i] = ldexp(scaled[i], -squarings);
        x[i] = i % (m + 1) == 0;
    }
    for (int k = SMALL_DEGREE; k >= 1; k--) small_product(m, 1.0 / k, x, scaled, 1, spare);
    for (int i = 0; i < squarings; i++) small_product(m, 1, x, x, 0, spare);
}

static bool is_accurate(const projection *p, int count, double t) {
    double size = 0;
    gt_plan_stage(p->backend.plan, "small exponential");
    small_exponential(p, count, t);
    for (int i = 0; i < count; i++) size = hypot(size, p->work[i]);
    return fabs(p->work[count]) <= tolerance_of(p->backend.plan) / 16 * t * size;
}

/* A column of H is no larger than A, and rounding moves an eigenvalue in proportion to that. */
static gt_status must_be_within_reach(const projection *p, const double *h, int count,
                                      gt_error *error) {
    double norm = 0;
    for (int i = 0; i <= count; i++) norm = hypot(norm, h[i]);
    return must_meet_tolerance(gt_dtype_roundoff(p->backend.a.dtype) * (1 + norm),
                               tolerance_of(p->backend.plan), GT_FAILED, error);
}

/* Advances y, whose norm is `size`, by up to *t, which gets the time taken. */
static gt_status take_step(projection *p, void *y, double size, double *t, int *products,
                           gt_error *error) {
    backend *s = &p->backend;
    int count = 0;
    bool accurate = false;
    GT_TRY(s->ops->combine(s, 1 / size, y, 0, p->basis, error));
    while (!accurate && count < p->room) {
        double *h = p->hessenberg + (int64_t)count++ * (p->room + 1);
        gt_plan_stage(s->plan, "product");
        GT_TRY(s->ops->multiply(s, 1, backend_vector(s, p->basis, count - 1), 0,
                                backend_vector(s, p->basis, count), error));
        gt_plan_stage(s->plan, "orthogonalisation");
        GT_TRY(backend_orthonormalise(s, p->basis, count, h, error));
        ++*products;
        if (!isfinite(h[count]))
            return GT_FAIL(error, GT_FAILED, "a product with the matrix is NaN or infinite");
        GT_TRY(must_be_within_reach(p, h, count, error));
        accurate = (h[count] == 0 || count % VECTORS_BETWEEN_TESTS == 0) &&
                   (is_accurate(p, count, *t) || h[count] == 0);
    }
    while (!accurate) {
        *t *= 0.6;
        if (*t < SHORTEST_STEP)
            return GT_FAIL(error, GT_FAILED, "the time steps would be too short ever to finish");
        accurate = is_accurate(p, count, *t);
    }
    gt_plan_stage(s->plan, "update");
    GT_TRY(s->ops->combine(s, 0, NULL, 0, y, error));
    return s->ops->expand(s, size, p->basis, count, p->work, y, error);
}

gt_status projection_run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    projection *p = gt_plan_state(plan);
    backend *s = &p->backend;
    void *y = operands[EXPMV_Y].data[GT_VALUES];
    double size = 0, left = 1, t = 1;
    int products = 0, steps = 0;
    GT_TRY(s->ops->combine(s, 1, operands[EXPMV_V].data[GT_VALUES], 0, y, error));
    GT_TRY(s->ops->norm(s, y, &size, error));
    /* What is left of a y that underflows cannot be normalised, and no longer matters. */
    for (; left > 0 && size >= (s->single ? FLT_MIN : DBL_MIN) && isfinite(size); steps++) {
        /* Steps get longer as fast modes die, so the first ones do not foretell the rest. */
        if (products > p->most_products / 8 && products + left / t * p->room > p->most_products)
            return GT_FAIL(error, GT_FAILED,
                           "the norm is so large that it would take too long: over %.2g products",
                           p->most_products);
        t = fmin(2 * t, left);
        GT_TRY(take_step(p, y, size, &t, &products, error));
        GT_TRY(s->ops->norm(s, y, &size, error));
        left -= t;
    }
    return write_effort(plan, &operands[EXPMV_INFO], products, steps, !isfinite(size), error);
}

#include "variants/common/backend/cpu.h"

#include <math.h>
#include <omp.h>

/* Sums are split into this many shares, which are added in a fixed order. OpenMP's own reduction
 * has none, and the number of iterations would then change from run to run. */
enum { SHARES = 64 };

static int threads_of(const backend *s) { return *(const int *)s->state; }

static gt_status create(backend *s, gt_error *error) {
    (void)error;
    *(int *)s->state = param_is(s->plan, "threads", "all") ? omp_get_max_threads() : 1;
    return GT_OK;
}

static gt_status multiply(backend *s, double a, const void *x, double b, void *y, gt_error *error) {
    (void)error;
    const int32_t *starts = s->a.data[GT_ROW_STARTS], *columns = s->a.data[GT_COLUMNS];
    const void *values = s->a.data[GT_VALUES];
    const bool single = s->single;
#pragma omp parallel for num_threads(threads_of(s))
    for (int64_t row = 0; row < s->n; row++) {
        double sum = 0;
        for (int32_t i = starts[row]; i < starts[row + 1]; i++)
            sum += gt_real_at(values, single, i) * gt_real_at(x, single, columns[i]);
        gt_real_put(y, single, row, a * sum + (b == 0 ? 0 : b * gt_real_at(y, single, row)));
    }
    return GT_OK;
}

static gt_status weigh(backend *s, const void *d, const void *x, void *y, gt_error *error) {
    (void)error;
    const bool single = s->single;
#pragma omp parallel for num_threads(threads_of(s))
    for (int64_t i = 0; i < s->n; i++)
        gt_real_put(y, single, i, gt_real_at(x, single, i) * gt_real_at(d, single, i));
    return GT_OK;
}

static gt_status combine(backend *s, double a, const void *x, double b, void *y, gt_error *error) {
    (void)error;
    const bool single = s->single;
#pragma omp parallel for num_threads(threads_of(s))
    for (int64_t i = 0; i < s->n; i++)
        gt_real_put(y, single, i,
                    (a == 0 ? 0 : a * gt_real_at(x, single, i)) +
                        (b == 0 ? 0 : b * gt_real_at(y, single, i)));
    return GT_OK;
}

static double dot(const backend *s, dot_pair pair) {
    const bool single = s->single;
    double shares[SHARES], total = 0;
#pragma omp parallel for num_threads(threads_of(s))
    for (int share = 0; share < SHARES; share++) {
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int64_t i = s->n * share / SHARES; i < s->n * (share + 1) / SHARES; i++)
            sum += gt_real_at(pair.x, single, i) * gt_real_at(pair.y, single, i);
        shares[share] = sum;
    }
    for (int share = 0; share < SHARES; share++) total += shares[share];
    return total;
}

static gt_status dots(backend *s, int count, const dot_pair *pairs, double *out, gt_error *error) {
    (void)error;
    for (int i = 0; i < count; i++) out[i] = dot(s, pairs[i]);
    return GT_OK;
}

static gt_status norm(backend *s, const void *x, double *out, gt_error *error) {
    (void)error;
    long double squares = dot(s, (dot_pair){x, x});
    if (!(squares > 1e-280 && squares < 1e280)) {
        squares = 0;
        for (int64_t i = 0; i < s->n; i++)
            squares += (long double)gt_real_at(x, s->single, i) * gt_real_at(x, s->single, i);
    }
    *out = (double)sqrtl(squares);
    return GT_OK;
}

static gt_status project(backend *s, const void *basis, int count, const void *y, double *h,
                         gt_error *error) {
    (void)error;
    for (int j = 0; j < count; j++) h[j] = dot(s, (dot_pair){backend_vector(s, basis, j), y});
    return GT_OK;
}

static gt_status expand(backend *s, double a, const void *basis, int count, const double *h,
                        void *y, gt_error *error) {
    for (int j = 0; j < count; j++)
        GT_TRY(combine(s, a * h[j], backend_vector(s, basis, j), 1, y, error));
    return GT_OK;
}

const backend_ops cpu_backend = {.state_size = sizeof(int),
                                 .create = create,
                                 .multiply = multiply,
                                 .combine = combine,
                                 .weigh = weigh,
                                 .dots = dots,
                                 .norm = norm,
                                 .project = project,
                                 .expand = expand};

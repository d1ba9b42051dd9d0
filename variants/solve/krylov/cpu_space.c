#include "variants/solve/krylov/cpu_space.h"

#include <math.h>
#include <omp.h>

typedef struct state {
    int threads;
    bool single;
    int64_t n;
} state;

static gt_status create(krylov *k, gt_error *error) {
    (void)error;
    *(state *)k->space_state =
        (state){param_is(k->plan, "threads", "all") ? omp_get_max_threads() : 1,
                gt_dtype_is_single(k->a.dtype), k->a.shape[0]};
    return GT_OK;
}

static gt_status multiply(krylov *k, const void *x, void *y, gt_error *error) {
    (void)error;
    const state s = *(state *)k->space_state;
    const int32_t *starts = k->a.data[GT_ROW_STARTS], *columns = k->a.data[GT_COLUMNS];
    const void *values = k->a.data[GT_VALUES];
#pragma omp parallel for num_threads(s.threads)
    for (int64_t row = 0; row < s.n; row++) {
        double sum = 0;
        for (int32_t i = starts[row]; i < starts[row + 1]; i++)
            sum += gt_real_at(values, s.single, i) * gt_real_at(x, s.single, columns[i]);
        gt_real_put(y, s.single, row, sum);
    }
    return GT_OK;
}

static gt_status jacobi(krylov *k, const void *x, void *y, gt_error *error) {
    (void)error;
    const state s = *(state *)k->space_state;
    const void *inverse = k->inspection.inverse_diagonal;
#pragma omp parallel for num_threads(s.threads)
    for (int64_t i = 0; i < s.n; i++)
        gt_real_put(y, s.single, i, gt_real_at(x, s.single, i) * gt_real_at(inverse, s.single, i));
    return GT_OK;
}

static gt_status combine(krylov *k, double a, const void *x, double b, void *y, gt_error *error) {
    (void)error;
    const state s = *(state *)k->space_state;
#pragma omp parallel for num_threads(s.threads)
    for (int64_t i = 0; i < s.n; i++)
        gt_real_put(y, s.single, i,
                    (a == 0 ? 0 : a * gt_real_at(x, s.single, i)) +
                        (b == 0 ? 0 : b * gt_real_at(y, s.single, i)));
    return GT_OK;
}

/* Each thread's share is added in a fixed order. OpenMP's own reduction has none, and the number of
 * iterations would then change from run to run. */
static double dot(state s, dot_pair pair) {
    enum { SHARES = 64 };
    double shares[SHARES], total = 0;
#pragma omp parallel for num_threads(s.threads)
    for (int share = 0; share < SHARES; share++) {
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int64_t i = s.n * share / SHARES; i < s.n * (share + 1) / SHARES; i++)
            sum += gt_real_at(pair.x, s.single, i) * gt_real_at(pair.y, s.single, i);
        shares[share] = sum;
    }
    for (int share = 0; share < SHARES; share++) total += shares[share];
    return total;
}

static gt_status dots(krylov *k, int count, const dot_pair *pairs, double *out, gt_error *error) {
    (void)error;
    for (int i = 0; i < count; i++) out[i] = dot(*(state *)k->space_state, pairs[i]);
    return GT_OK;
}

static gt_status norm(krylov *k, const void *x, double *out, gt_error *error) {
    (void)error;
    const state s = *(state *)k->space_state;
    long double squares = 0;
    for (int64_t i = 0; i < s.n; i++)
        squares += (long double)gt_real_at(x, s.single, i) * gt_real_at(x, s.single, i);
    *out = (double)sqrtl(squares);
    return GT_OK;
}

const krylov_space cpu_space = {.state_size = sizeof(state),
                                .create = create,
                                .multiply = multiply,
                                .jacobi = jacobi,
                                .combine = combine,
                                .dots = dots,
                                .norm = norm};

#include "variants/expm/sparse/stepping.h"

#include "variants/expm/accuracy.h"
#include "variants/expm/work_limit.h"

#include <math.h>

gt_status stepping_create(gt_plan *plan, const gt_operand *a, stepping *out, gt_error *error) {
    const gt_memory memory = memory_beside(a);
    out->home = a->home;
    GT_TRY(gt_plan_alloc(plan, memory, 4 * (size_t)a->shape[0] * sizeof(double), &out->scratch,
                         error));
    return a->home == GT_DEVICE
               ? gt_plan_alloc(plan, memory, sizeof *out->on_device, &out->on_device, error)
               : GT_OK;
}

static sparse_growth growth_on_host(kernel_csr a, double *scratch) {
    sparse_growth found = {0};
    for (int32_t row = 0; row < a.rows && !found.fault; row++) {
        for (int32_t i = a.row_starts[row]; i < a.row_starts[row + 1] && !found.fault; i++) {
            const double value = gt_real_at(a.values, a.type == KERNEL_F32, i);
            if (a.columns[i] == row) found.trace += value;
            if (!isfinite(value))
                found.fault = ~((uint64_t)row * (uint64_t)a.rows + (uint64_t)a.columns[i]);
        }
    }
    const double *from = NULL, shift = growth_shift(found.trace, a.rows);
    for (int power = 0; power < GROWTH_POWERS; power++) {
        double *to = scratch + (int64_t)(power % 2) * 2 * a.rows, norm = 0;
#pragma omp parallel for reduction(max : norm) if (a.rows > 1 << 12)
        for (int32_t row = 0; row < a.rows; row++) {
            growth_of_row(a, row, shift, from, to);
            if (!(to[2 * (int64_t)row] <= norm))
                norm = isnan(to[2 * (int64_t)row]) ? INFINITY : to[2 * (int64_t)row];
        }
        found.norms[power] = norm;
        from = to;
    }
    return found;
}

/* Every power from p (p - 1) on is a product of powers p and p + 1. */
enum { LEAST_DEGREE = (GROWTH_POWERS - 1) * (GROWTH_POWERS - 2) - 1 };

static double reach_of(const sparse_growth *growth) {
    double reach = growth->norms[0];
    for (int p = 2; p < GROWTH_POWERS; p++)
        if (isfinite(growth->norms[p - 1] + growth->norms[p]))
            reach = fmin(reach, fmax(pow(growth->norms[p - 1], 1.0 / p),
                                     pow(growth->norms[p], 1.0 / (p + 1))));
    return reach;
}

/* Each power is a product of the highest that was measured and a lower one. */
static double terms_of(const sparse_growth *growth) {
    enum { MOST_TERMS = 200 };
    double sum = 1, leading = 1, term = 1;
    for (int k = 1; k <= MOST_TERMS; k++) {
        const int rest = k % GROWTH_POWERS;
        leading *= (rest ? 1 : growth->norms[GROWTH_POWERS - 1]) / k;
        sum += term = leading * (rest ? growth->norms[rest - 1] : 1);
        if (!rest && term < 1e-3) return sum;
    }
    return INFINITY;
}

static int degree_for(double length, double share) {
    int degree = 0;
    for (double error_bound = length * exp(length); degree < LEAST_DEGREE || error_bound > share;)
        error_bound *= length / (++degree + 1);
    return degree;
}

gt_status stepping_choose(const gt_plan *plan, kernel_csr a, double roundoff, double most_products,
                          stepping *s, gt_error *error) {
    if (s->home == GT_DEVICE) {
        GT_TRY_CUDA(growth_launch(a, s->scratch, s->on_device, gt_plan_stream(plan)), error);
        GT_TRY(device_read(plan, &s->growth, s->on_device, sizeof s->growth, error));
    } else {
        s->growth = growth_on_host(a, s->scratch);
    }
    GT_TRY(must_be_finite(s->growth.fault, a.rows, error));
    s->reach = reach_of(&s->growth);
    s->terms = terms_of(&s->growth);

    /* A long step needs the fewest terms, and may lose a factor of e^(2 length) to cancellation. */
    const double tolerance = tolerance_of(plan), own = gt_dtype_roundoff(dtype_of(a.type)),
                 longest = fmin(fmax(0.4 * log(tolerance / own), 1), 8),
                 steps = fmax(ceil(s->reach / longest), 1), share = tolerance / 8 / steps,
                 shift = growth_shift(s->growth.trace, a.rows);
    const int degree = steps <= most_products ? degree_for(s->reach / steps, share) : LEAST_DEGREE;
    if (!(steps * degree <= most_products) || isnan(s->reach))
        return GT_FAIL(error, GT_DECLINED,
                       "with a norm of %.2g, Taylor steps would take too long: over %.2g products",
                       s->reach, most_products);
    s->schedule = (taylor_schedule){shift, (int)steps, degree, share};
    /* Rounding an entry moves an eigenvalue in proportion to the norm, however short the steps. */
    return must_meet_tolerance(own + roundoff * (1 + s->reach + fabs(shift)), tolerance,
                               GT_DECLINED, error);
}

/* The shift moves too. Otherwise a vector that hardly changes would lose the same small terms in
 * every repetition. */
taylor_schedule stepping_vary(const stepping *s, int more_steps) {
    const int steps = s->schedule.steps + more_steps;
    const double share = s->schedule.negligible / 64, moved = more_steps / 16.0;
    return (taylor_schedule){s->schedule.shift - moved * steps, steps,
                             degree_for(s->reach / steps + moved, share), share};
}

double stepping_limit(gt_home home, int64_t n, int64_t nonzeros) {
    return fmin(fmin(fmax(4 * (double)n * (double)n / (double)(nonzeros + n), 2000), 1e5),
                most_sparse_products(home, n, nonzeros, n));
}

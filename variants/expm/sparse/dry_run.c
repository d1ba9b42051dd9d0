#include "variants/expm/sparse/dry_run.h"

#include <gputune/random.h>

#include "variants/expm/accuracy.h"

#include <math.h>
#include <string.h>

typedef struct first_result {
    kernel_csr a;
    stepping stepping;
    strip *at, *work;
    long double norm;
} first_result;

gt_status dry_run_create(gt_plan *plan, const gt_operand *a, dry_run *out, gt_error *error) {
    const int64_t n = a->shape[0];
    GT_TRY(host_alloc(plan, (1 + STRIP_ARRAYS) * (size_t)n * sizeof(strip), &out->strips, error));
    if (a->home == GT_HOST) return GT_OK;
    const size_t room = (size_t)(a->format == GT_CSR ? a->nonzeros : sparse_limit(n)) + 1;
    kernel_csr *copy = &out->on_host;
    *copy = (kernel_csr){.type = kernel_type_of(a->dtype), .rows = (int32_t)n};
    GT_TRY(host_alloc(plan, (size_t)(n + 1) * sizeof(int32_t), &copy->row_starts, error));
    GT_TRY(host_alloc(plan, room * sizeof(int32_t), &copy->columns, error));
    return host_alloc(plan, room * gt_dtype_size(a->dtype), &copy->values, error);
}

static gt_status fetch(const gt_plan *plan, kernel_csr to, kernel_csr from, size_t nonzeros,
                       gt_error *error) {
    GT_TRY(device_read(plan, (void *)to.row_starts, from.row_starts,
                       ((size_t)from.rows + 1) * sizeof(int32_t), error));
    if (nonzeros == 0) return GT_OK;
    GT_TRY(device_read(plan, (void *)to.columns, from.columns, nonzeros * sizeof(int32_t), error));
    return device_read(plan, (void *)to.values, from.values,
                       nonzeros * gt_dtype_size(dtype_of(from.type)), error);
}

/* Leaves exp(A) times random columns in the work, and gives their distance from the first result.
 */
static long double take_steps(const first_result *first, int more_steps) {
    const taylor_schedule schedule = stepping_vary(&first->stepping, more_steps);
    for (int32_t row = 0; row < first->a.rows; row++)
        for (int c = 0; c < STRIP_WIDTH; c++)
            first->work[row][c] = gt_random_normal((uint64_t)c, (uint64_t)row);
    strip_take_steps(first->a, &schedule, first->work);
    long double squares = 0;
    for (int32_t row = 0; row < first->a.rows; row++) {
        for (int c = 0; c < STRIP_WIDTH; c++) {
            const long double miss = first->work[row][c] - first->at[row][c];
            squares += miss * miss;
        }
    }
    return sqrtl(squares);
}

static gt_status repeat(void *context, int attempt, double *distance, gt_error *error) {
    (void)error;
    const first_result *first = context;
    *distance = (double)(take_steps(first, attempt) / first->norm);
    return GT_OK;
}

gt_status dry_run_run(const gt_plan *plan, const dry_run *r, kernel_csr a, int64_t nonzeros,
                      const stepping *s, double roundoff, gt_error *error) {
    const gt_dtype dtype = dtype_of(a.type);
    const double tolerance = tolerance_of(plan), stored = gt_dtype_roundoff(dtype),
                 least = (dtype == GT_F32 ? FLT_MIN : DBL_MIN) / stored;
    /* The determinant keeps the root mean square of exp(B)'s columns near 1 or above. */
    if (stored + 2 * roundoff * s->terms <= tolerance / 2 && exp(s->schedule.shift) >= least)
        return GT_OK;

    if (s->home == GT_DEVICE) GT_TRY(fetch(plan, r->on_host, a, (size_t)nonzeros, error));
    first_result first = {s->home == GT_DEVICE ? r->on_host : a, *s, r->strips, r->strips + a.rows,
                          0};
    /* Every term that counts is taken, so that the results differ by rounding alone. */
    first.stepping.schedule.negligible = DBL_EPSILON;
    const size_t bytes = (size_t)a.rows * sizeof(strip);
    memset(first.at, 0, bytes);
    first.norm = take_steps(&first, 0);
    memcpy(first.at, first.work, bytes);
    if (!isfinite(first.norm)) return fail_as_overflowed(error);
    if (first.norm < least * sqrt((double)a.rows * STRIP_WIDTH))
        return GT_FAIL(error, GT_DECLINED, "the result is too near underflow for Taylor steps");

    const double coarser = roundoff / gt_dtype_roundoff(GT_F64);
    double estimate = 0;
    GT_TRY(estimate_by_repeating(repeat, &first, tolerance / coarser, &estimate, error));
    return must_meet_tolerance(stored + coarser * estimate, tolerance, GT_DECLINED, error);
}

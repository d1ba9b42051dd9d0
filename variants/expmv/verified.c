#include "variants/expmv/verified.h"

#include "variants/expm/accuracy.h"
#include "variants/expm/work_limit.h"

typedef struct first_result {
    const verified_steps *steps;
    step_taker *take_steps;
    const gt_operand *v, *y;
    int products;
} first_result;

gt_status verified_steps_create(gt_plan *plan, const gt_operand *operands, verified_steps *out,
                                gt_error *error) {
    const gt_operand *y = &operands[EXPMV_Y];
    out->plan = plan;
    GT_TRY(gt_plan_alloc(plan, memory_beside(y), gt_operand_bytes(y), &out->repeated, error));
    for (int i = 0; i < 2 && y->home == GT_DEVICE; i++)
        GT_TRY(host_alloc(plan, gt_operand_bytes(y), &out->copies[i], error));
    return stepping_create(plan, &operands[EXPMV_A], &out->stepping, error);
}

gt_status verified_steps_prepare(verified_steps *s, const gt_operand *operands, gt_error *error) {
    const gt_operand *a = &operands[EXPMV_A];
    return stepping_choose(s->plan, kernel_csr_of(a), gt_dtype_roundoff(a->dtype),
                           most_sparse_products(a->home, a->shape[0], a->nonzeros, 1), &s->stepping,
                           error);
}

static gt_status repeat(void *context, int attempt, double *distance, gt_error *error) {
    first_result *first = context;
    const verified_steps *s = first->steps;
    const gt_operand *y = first->y;
    const taylor_schedule schedule = stepping_vary(&s->stepping, attempt);
    action_outcome outcome;
    GT_TRY(first->take_steps(s->plan, &schedule, first->v->data[GT_VALUES], s->repeated, &outcome,
                             error));
    first->products += outcome.products;

    const void *results[] = {y->data[GT_VALUES], s->repeated};
    for (int i = 0; i < 2 && y->home == GT_DEVICE; i++) {
        GT_TRY(device_read(s->plan, s->copies[i], results[i], gt_operand_bytes(y), error));
        results[i] = s->copies[i];
    }
    long double squares = 0, misses = 0;
    for (int64_t i = 0; i < y->shape[0]; i++) {
        const long double value = gt_real_at(results[0], y->dtype == GT_F32, i),
                          miss = value - gt_real_at(results[1], y->dtype == GT_F32, i);
        squares += value * value;
        misses += miss * miss;
    }
    *distance = (double)sqrtl(misses / squares);
    return GT_OK;
}

/* An error made on the way may grow as much as any vector can, while y itself grows less. A step's
 * truncation is well under its last two terms, which are `negligible`. */
static double worst_error(const stepping *s, const action_outcome *found, gt_dtype dtype) {
    const double growth = s->terms * exp(s->schedule.shift) * (found->size_of_v / found->size_of_y);
    return growth *
           (gt_dtype_roundoff(dtype) * (2 + fabs(s->schedule.shift)) + s->schedule.negligible / 16);
}

gt_status verified_steps_run(const verified_steps *s, step_taker *take_steps,
                             const gt_operand *operands, gt_error *error) {
    const gt_operand *v = &operands[EXPMV_V], *y = &operands[EXPMV_Y];
    const taylor_schedule *schedule = &s->stepping.schedule;
    const double tolerance = tolerance_of(s->plan),
                 least = (y->dtype == GT_F32 ? FLT_MIN : DBL_MIN) / tolerance;
    action_outcome found;
    GT_TRY(take_steps(s->plan, schedule, v->data[GT_VALUES], y->data[GT_VALUES], &found, error));
    if (!isfinite(found.size_of_v))
        return GT_FAIL(error, GT_FAILED, "v holds NaN or infinity, or its norm overflows");

    first_result first = {s, take_steps, v, y, found.products};
    if (found.size_of_v > 0 && isfinite(found.size_of_y)) {
        if (fmin(fmin(found.size_of_v, found.size_of_y), exp(schedule->shift / schedule->steps)) <
            least)
            return GT_FAIL(error, GT_FAILED, "the result is too near underflow for Taylor steps");
        double estimate = worst_error(&s->stepping, &found, y->dtype);
        if (!(estimate <= 0.75 * tolerance))
            GT_TRY(estimate_by_repeating(repeat, &first, tolerance, &estimate, error));
        GT_TRY(must_meet_tolerance(estimate, tolerance, GT_FAILED, error));
    }
    return write_effort(s->plan, &operands[EXPMV_INFO], first.products, schedule->steps,
                        !isfinite(found.size_of_y), error);
}

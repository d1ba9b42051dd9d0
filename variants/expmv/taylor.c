#include "variants/expmv/taylor.h"

#include <math.h>

gt_status taylor_create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    taylor *t = gt_plan_state(plan);
    GT_TRY(backend_create(plan, CONTEXT_OF(const backend_ops *, plan), &operands[EXPMV_A],
                          &t->backend, error));
    GT_TRY(verified_steps_create(plan, operands, &t->steps, error));
    return backend_alloc(&t->backend, 2, &t->terms, error);
}

gt_status taylor_prepare(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    taylor *t = gt_plan_state(plan);
    GT_TRY(verified_steps_prepare(&t->steps, operands, error));
    return backend_prepare(&t->backend, &operands[EXPMV_A], error);
}

/* `size` is the norm of y, before and after. Within the step it is a bound, which is made exact
 * only when it says that the step could end. */
static gt_status take_step(taylor *t, const taylor_schedule *schedule, void *y, double *size,
                           int *products, gt_error *error) {
    backend *s = &t->backend;
    double last = INFINITY, added = 0;
    GT_TRY(s->ops->combine(s, 1, y, 0, t->terms, error));
    for (int k = 1; k <= schedule->degree; k++) {
        void *term = backend_vector(s, t->terms, (k + 1) % 2),
             *next = backend_vector(s, t->terms, k % 2);
        const double factor = 1.0 / schedule->steps / k;
        gt_plan_stage(s->plan, "product");
        GT_TRY(s->ops->multiply(s, factor, term, 0, next, error));
        gt_plan_stage(s->plan, "sum");
        if (schedule->shift != 0)
            GT_TRY(s->ops->combine(s, -factor * schedule->shift, term, 1, next, error));
        GT_TRY(s->ops->combine(s, 1, next, 1, y, error));
        gt_plan_stage(s->plan, "norm");
        GT_TRY(s->ops->norm(s, next, &added, error));
        ++*products;
        *size += added;
        if (last + added <= schedule->negligible * *size) GT_TRY(s->ops->norm(s, y, size, error));
        if (last + added <= schedule->negligible * *size) break;
        last = added;
    }
    if (schedule->shift != 0)
        GT_TRY(s->ops->combine(s, 0, NULL, exp(schedule->shift / schedule->steps), y, error));
    return s->ops->norm(s, y, size, error);
}

static gt_status take_steps(gt_plan *plan, const taylor_schedule *schedule, const void *v, void *y,
                            action_outcome *out, gt_error *error) {
    taylor *t = gt_plan_state(plan);
    *out = (action_outcome){0};
    GT_TRY(t->backend.ops->combine(&t->backend, 1, v, 0, y, error));
    GT_TRY(t->backend.ops->norm(&t->backend, y, &out->size_of_v, error));
    double *size = &out->size_of_y;
    *size = out->size_of_v;
    for (int step = 0; step<schedule->steps && * size> 0 && isfinite(*size); step++)
        GT_TRY(take_step(t, schedule, y, size, &out->products, error));
    return GT_OK;
}

gt_status taylor_run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return verified_steps_run(&((taylor *)gt_plan_state(plan))->steps, take_steps, operands, error);
}

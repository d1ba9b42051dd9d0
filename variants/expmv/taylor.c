#include "variants/expmv/taylor.h"

#include <math.h>

gt_status taylor_create(gt_plan *plan, const gt_operand *operands, const space_ops *ops,
                        gt_error *error) {
    taylor *t = gt_plan_state(plan);
    GT_TRY(space_create(plan, ops, &operands[EXPMV_A], &t->space, error));
    GT_TRY(stepping_create(plan, &operands[EXPMV_A], &t->stepping, error));
    return space_alloc(&t->space, 2, &t->terms, error);
}

gt_status taylor_prepare(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    taylor *t = gt_plan_state(plan);
    GT_TRY(stepping_choose(plan, kernel_csr_of(&operands[EXPMV_A]), MOST_ACTION_PRODUCTS,
                           &t->stepping, error));
    return space_prepare(&t->space, &operands[EXPMV_A], error);
}

/* `size` is the norm of y, before and after. Within the step it is a bound, which is made exact
 * only when it says that the step could end. */
static gt_status take_step(taylor *t, void *y, double *size, int *products, gt_error *error) {
    space *s = &t->space;
    const taylor_schedule *schedule = &t->stepping.schedule;
    double last = INFINITY, added = 0;
    GT_TRY(s->ops->combine(s, 1, y, 0, t->terms, error));
    for (int k = 1; k <= schedule->degree; k++) {
        void *term = space_vector(s, t->terms, (k + 1) % 2),
             *next = space_vector(s, t->terms, k % 2);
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

gt_status taylor_run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    taylor *t = gt_plan_state(plan);
    void *y = operands[EXPMV_Y].data[GT_VALUES];
    double size = 0;
    int products = 0;
    GT_TRY(t->space.ops->combine(&t->space, 1, operands[EXPMV_V].data[GT_VALUES], 0, y, error));
    GT_TRY(t->space.ops->norm(&t->space, y, &size, error));
    for (int step = 0; step < t->stepping.schedule.steps && size > 0 && isfinite(size); step++)
        GT_TRY(take_step(t, y, &size, &products, error));
    return write_effort(plan, &operands[EXPMV_INFO], products, t->stepping.schedule.steps,
                        !isfinite(size), error);
}

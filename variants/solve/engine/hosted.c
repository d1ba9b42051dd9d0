#include "variants/solve/engine/hosted.h"

#include "variants/common/device.h"
#include "variants/solve/engine/initial.h"

gt_status hosted_create(gt_plan *plan, const gt_operand *operands, solver_method method,
                        const space_ops *ops, const preconditioner_kind *kind, gt_error *error) {
    hosted *h = gt_plan_state(plan);
    h->method = method;
    GT_TRY(
        preconditioner_create(plan, kind, &operands[SOLVE_A], method == METHOD_CG, &h->m, error));
    GT_TRY(space_create(plan, ops, &operands[SOLVE_A], &h->space, error));
    for (unsigned id = VEC_R; id < VECTOR_IDS; id++)
        if (method_vectors(method, kind != NULL, false) >> id & 1U)
            GT_TRY(space_alloc(&h->space, 1, &h->vectors[id], error));
    return GT_OK;
}

gt_status hosted_prepare(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    hosted *h = gt_plan_state(plan);
    GT_TRY(preconditioner_prepare(&h->m, &operands[SOLVE_A], error));
    return space_prepare(&h->space, &operands[SOLVE_A], error);
}

gt_status hosted_precondition(hosted *h, const void *x, void *y, gt_error *error) {
    const bool is_direct = h->method == METHOD_REFINEMENT && !h->cycle;
    gt_plan_stage(h->m.plan, is_direct ? "substitution" : "preconditioner");
    return h->m.kind->apply ? h->m.kind->apply(&h->m, x, y, gt_plan_stream(h->m.plan), error)
                            : h->space.ops->weigh(&h->space, jacobi_weights(&h->m), x, y, error);
}

static gt_status run_phase(hosted *h, gt_error *error) {
    const int index = h->state.phase;
    const phase p = method_phase(h->method, index, h->m.kind != NULL);
    space *s = &h->space;
    void *const *v = h->vectors;
    if (p.product.y) gt_plan_stage(s->plan, "product");
    if (p.product.y)
        GT_TRY(s->ops->multiply(s, 1, v[p.product.x], factor_of(&h->state, p.product.b),
                                v[p.product.y], error));
    if (p.update_count) gt_plan_stage(s->plan, "update");
    for (const vector_update *u = p.updates; u < p.updates + p.update_count; u++)
        GT_TRY(s->ops->combine(s, factor_of(&h->state, u->a), v[u->x], factor_of(&h->state, u->b),
                               v[u->y], error));
    if (p.preconditioned.y)
        GT_TRY(hosted_precondition(h, v[p.preconditioned.x], v[p.preconditioned.y], error));

    const dot_pair pairs[MOST_SUMS] = {{v[p.sums[0].x], v[p.sums[0].y]},
                                       {v[p.sums[1].x], v[p.sums[1].y]}};
    double sums[MOST_SUMS] = {0};
    if (p.sum_count) gt_plan_stage(s->plan, "dot");
    if (p.sum_count)
        GT_TRY(p.takes_norm ? s->ops->norm(s, pairs[0].x, sums, error)
                            : s->ops->dots(s, p.sum_count, pairs, sums, error));
    method_rule(h->method, &h->state, index, h->m.kind != NULL, sums);
    return GT_OK;
}

gt_status hosted_run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    hosted *h = gt_plan_state(plan);
    h->vectors[VEC_B] = operands[SOLVE_B].data[GT_VALUES];
    h->vectors[VEC_X] = operands[SOLVE_X].data[GT_VALUES];
    h->state = initial_state(plan, &operands[SOLVE_A]);
    while (h->state.phase != PHASE_DONE)
        GT_TRY(h->cycle && h->state.phase == PHASE_BEGIN ? h->cycle(h, error)
                                                         : run_phase(h, error));
    gt_plan_stage(plan, NULL);
    const int32_t info[INFO_SIZE] = {
        [INFO_STOP] = (int32_t)h->state.stop, [INFO_ITERATIONS] = h->state.iterations};
    return write_integers(plan, &operands[SOLVE_INFO], info, error);
}

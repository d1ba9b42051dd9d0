#include "variants/solve/engine/hosted.h"

#include "variants/common/device.h"
#include "variants/solve/engine/outer_cpu.h"

#include <string.h>

gt_status hosted_precondition(hosted *h, const void *x, void *y, gt_error *error) {
    if (!h->m.kind) return GT_FAIL(error, GT_FAILED, "there is no preconditioner");
    gt_plan_stage(h->m.plan, h->m.kind->is_direct ? "substitution" : "preconditioner");
    return h->m.kind->apply
               ? h->m.kind->apply(&h->m, x, y, gt_plan_stream(h->m.plan), error)
               : h->backend.ops->weigh(&h->backend, jacobi_weights(&h->m), x, y, error);
}

static gt_status run_outer_phase(hosted *h, double *sums, gt_error *error) {
    gt_plan_stage(h->m.plan, h->state.phase < PHASE_MERGE ? "start" : "residual");
    if (h->m.a.home == GT_HOST) {
        outer_phase_on_cpu(h, sums);
        return GT_OK;
    }
    cudaStream_t stream = gt_plan_stream(h->m.plan);
    h->outer.initial = h->state;
    h->outer.system = (solver_system){.a = sparse_rows_of(kernel_csr_of(&h->m.a), h->m.a.nonzeros),
                                      .row_sizes = h->m.row_sizes};
    memcpy(h->outer.system.vectors, h->vectors, sizeof h->vectors);
    GT_TRY_CUDA(launched_outer_phase(&h->outer, h->state.phase, h->sums, stream), error);
    GT_TRY_CUDA(cudaStreamSynchronize(stream), error);
    memcpy(sums, h->sums, MOST_SUMS * sizeof *sums);
    return GT_OK;
}

static gt_status run_method_phase(hosted *h, double *sums, gt_error *error) {
    const phase p = method_phase(h->method, h->state.phase, h->m.kind != NULL);
    backend *s = &h->backend;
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
    if (p.sum_count == 0) return GT_OK;
    gt_plan_stage(s->plan, "dot");
    return s->ops->dots(s, p.sum_count, pairs, sums, error);
}

static gt_status run_phase(hosted *h, gt_error *error) {
    const int index = h->state.phase;
    double sums[MOST_SUMS] = {0};
    if (h->cycle && index == PHASE_BEGIN) return h->cycle(h, error);
    GT_TRY(index < PHASE_BEGIN ? run_outer_phase(h, sums, error)
                               : run_method_phase(h, sums, error));
    method_rule(h->method, &h->state, index, h->m.kind != NULL, sums);
    return GT_OK;
}

static gt_status solve(gt_plan *plan, solve_arrays arrays, solver_state *state, gt_error *error) {
    hosted *h = gt_plan_state(plan);
    h->vectors[VEC_B] = arrays.b;
    h->vectors[VEC_X] = arrays.x;
    h->state = *state;
    while (h->state.phase != PHASE_DONE) GT_TRY(run_phase(h, error));
    gt_plan_stage(plan, NULL);
    *state = h->state;
    return GT_OK;
}

static gt_status create_outer_job(hosted *h, gt_error *error) {
    size_t bytes = 0;
    GT_TRY_CUDA(launched_lay_out(&h->outer.most_blocks, &bytes), error);
    GT_TRY(device_zeros(h->m.plan, bytes, &h->outer.memory, error));
    return gt_plan_alloc(h->m.plan, GT_PINNED_MEMORY, MOST_SUMS * sizeof *h->sums, &h->sums, error);
}

gt_status hosted_create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    hosted *h = gt_plan_state(plan);
    gt_operand a = operands[SOLVE_A];
    const solver_method method = h->method = CONTEXT_OF(recipe, plan).method;
    const preconditioner_kind *kind = preconditioner_of(plan);
    GT_TRY(preconditioner_create(plan, kind, &a, method == METHOD_CG, &h->m, error));
    GT_TRY(bound_create(&h->m, solve, &h->bound, error));
    if (a.home == GT_DEVICE) GT_TRY(create_outer_job(h, error));
    /* A direct solver only adds vectors in its backend, so theirs can be the wider type. */
    if (kind && kind->is_direct) a.dtype = GT_F64;
    GT_TRY(backend_create(plan, CONTEXT_OF(recipe, plan).backend, &a, &h->backend, error));
    for (unsigned id = VEC_LOW; id < VECTOR_IDS; id++)
        if (method_vectors(method, kind != NULL, false) >> id & 1U)
            GT_TRY(backend_alloc(&h->backend, 1, &h->vectors[id], error));
    return GT_OK;
}

gt_status hosted_prepare(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    hosted *h = gt_plan_state(plan);
    GT_TRY(preconditioner_prepare(&h->m, &operands[SOLVE_A], error));
    GT_TRY(backend_prepare(&h->backend, &operands[SOLVE_A], error));
    return bound_prepare(&h->bound, error);
}

gt_status hosted_run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return bound_run(&((const hosted *)gt_plan_state(plan))->bound, operands, true, error);
}

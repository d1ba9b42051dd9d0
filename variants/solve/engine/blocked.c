#include "variants/solve/engine/blocked.h"

#include "kernels/sparse/substitution.h"
#include "variants/common/device.h"

/* A block has about BLOCK_ELEMENTS, which keeps its six arrays to 200 MB, but at least one group of
 * columns, and at most MOST_GROUPS. */
enum { BLOCK_ELEMENTS = 1 << 22, MOST_GROUPS = 32 };

static int columns_of_block(int64_t rows, int64_t right_sides) {
    const int64_t groups = BLOCK_ELEMENTS / TILE_GROUP / rows,
                  most = TILE_GROUP * (groups < 1             ? 1
                                       : groups < MOST_GROUPS ? groups
                                                              : MOST_GROUPS);
    return (int)(right_sides < most ? right_sides : most);
}

/* Replaces what the engine keeps for one right-hand side. A column that is done stays in its block,
 * so the vectors start as zeros, and never as what the memory held. */
static gt_status widen(queued *q, size_t columns, gt_error *error) {
    const preconditioner *m = &q->system.m;
    solver_system *view = &q->system.view;
    size_t control_bytes = 0;
    for (int id = VEC_LOW; id <= VEC_Z; id++)
        GT_TRY(device_zeros(m->plan, columns * (size_t)m->a.shape[0] * gt_dtype_size(m->a.dtype),
                            &view->vectors[id], error));
    GT_TRY_CUDA(launched_lay_out(&q->job.most_blocks, &control_bytes), error);
    GT_TRY(device_zeros(m->plan, columns * control_bytes, &q->job.memory, error));
    return gt_plan_alloc(m->plan, GT_PINNED_MEMORY, columns * sizeof *view->mirror, &view->mirror,
                         error);
}

gt_status blocked_create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    queued *q = gt_plan_state(plan);
    GT_TRY(queued_create(plan, operands, error));
    const int columns =
        columns_of_block(operands[SOLVE_A].shape[0], vector_count(&operands[SOLVE_B]));
    q->system.m.most_columns = columns;
    return columns > 1 ? widen(q, (size_t)columns, error) : GT_OK;
}

gt_status blocked_run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    queued *q = gt_plan_state(plan);
    const int64_t count = vector_count(&operands[SOLVE_B]), most = q->system.m.most_columns;
    const solver_state initial = bound_initial_state(&q->system.bound, operands);
    gt_status status = GT_OK;
    bool has_failed = false;
    for (int64_t first = 0; first < count && status == GT_OK; first += most) {
        solver_state state = initial;
        const solve_arrays block = {vector_at(&operands[SOLVE_B], first).data[GT_VALUES],
                                    vector_at(&operands[SOLVE_X], first).data[GT_VALUES],
                                    vector_at(&operands[SOLVE_INFO], first).data[GT_VALUES]};
        q->job.columns = (int)(count - first < most ? count - first : most);
        status = queued_solve(q, block, &state, error);
        for (int column = 0; column < q->job.columns; column++)
            has_failed = has_failed || q->system.view.mirror[column].stop != STOP_CONVERGED;
    }
    q->job.columns = 1; /* as the next prepare's probes need */
    gt_plan_report(plan, has_failed);
    return status;
}

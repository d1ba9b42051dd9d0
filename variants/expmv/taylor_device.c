/* Our Taylor steps: one kernel, with one pass over the matrix for each term and one wait on the
 * host, at the end. */
#include "kernels/exponential/action.h"
#include "variants/common/rows.h"
#include "variants/expmv/verified.h"

typedef struct state {
    verified_steps steps;
    row_storage storage;
    int blocks;
    void *workspace;
    action_outcome *outcome;
} state;

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    size_t bytes = 0;
    GT_TRY(rows_create(plan, &operands[EXPMV_A], &s->storage, error));
    GT_TRY(device_fits(action_lay_out(s->storage.rows, &s->blocks, &bytes), error));
    GT_TRY(verified_steps_create(plan, operands, &s->steps, error));
    GT_TRY(device_alloc(plan, sizeof *s->outcome, &s->outcome, error));
    return device_alloc(plan, bytes, &s->workspace, error);
}

static gt_status prepare(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    GT_TRY(verified_steps_prepare(&s->steps, operands, error));
    return rows_prepare(plan, kernel_csr_of(&operands[EXPMV_A]), &s->storage, error);
}

static gt_status take_steps(gt_plan *plan, const taylor_schedule *schedule, const void *v, void *y,
                            action_outcome *out, gt_error *error) {
    const state *s = gt_plan_state(plan);
    const action_job job = {s->storage.rows, *schedule, v, y, s->outcome, s->workspace};
    GT_TRY_CUDA(action_launch(s->blocks, job, gt_plan_stream(plan)), error);
    return device_read(plan, out, s->outcome, sizeof *out, error);
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return verified_steps_run(&((state *)gt_plan_state(plan))->steps, take_steps, operands, error);
}

const gt_variant expmv_taylor_device = {
    BUILT_IN_VARIANT,
    .name = "taylor-device",
    .description = "our truncated Taylor steps, as one kernel",
    .kind = GT_CUSTOM,
    .flags = GT_BLOCKS_HOST,
    .params = PARAMS(ROWS_PARAMS),
    .allows = rows_allows,
    .state_size = sizeof(state),
    .create = create,
    .prepare = prepare,
    .run = run,
};

/* Our Taylor steps: one kernel, with one pass over the matrix for each term and no wait on the
 * host. */
#include "kernels/exponential/action.h"
#include "variants/common/rows.h"
#include "variants/expm/sparse/stepping.h"
#include "variants/expmv/expmv.h"

typedef struct state {
    stepping stepping;
    row_storage storage;
    int blocks;
    void *workspace;
} state;

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    size_t bytes = 0;
    GT_TRY(rows_create(plan, &operands[EXPMV_A], &s->storage, error));
    GT_TRY(device_fits(action_lay_out(s->storage.rows, &s->blocks, &bytes), error));
    GT_TRY(stepping_create(plan, &operands[EXPMV_A], &s->stepping, error));
    return gt_plan_alloc(plan, GT_DEVICE_MEMORY, bytes, &s->workspace, error);
}

static gt_status prepare(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    GT_TRY(stepping_choose(plan, kernel_csr_of(&operands[EXPMV_A]), MOST_ACTION_PRODUCTS,
                           &s->stepping, error));
    return rows_prepare(plan, kernel_csr_of(&operands[EXPMV_A]), &s->storage, error);
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const state *s = gt_plan_state(plan);
    const action_job job = {s->storage.rows,
                            s->stepping.schedule,
                            operands[EXPMV_V].data[GT_VALUES],
                            operands[EXPMV_Y].data[GT_VALUES],
                            operands[EXPMV_INFO].data[GT_VALUES],
                            s->workspace};
    GT_TRY_CUDA(action_launch(s->blocks, job, gt_plan_stream(plan)), error);
    return GT_OK;
}

const gt_variant expmv_taylor_device = {
    BUILT_IN_VARIANT,
    .name = "taylor-device",
    .description = "our truncated Taylor steps, as one kernel",
    .kind = GT_CUSTOM,
    .flags = GT_CAPTURABLE,
    .params = PARAMS(ROWS_PARAMS),
    .allows = rows_allows,
    .state_size = sizeof(state),
    .create = create,
    .prepare = prepare,
    .run = run,
};

#include "variants/common/rescue.h"

#include "variants/common/device.h"

rescue_job rescue_job_of(const gt_plan *plan, const gt_operand *operands, bool definite) {
    /* Both have their inputs first, then the answer, then the statuses. */
    const int inputs = gt_op_operand_count(gt_case_op(gt_plan_case(plan))) - 2;
    rescue_job job = {.shape = dense_shape_of(batch_of(operands)),
                      .definite = definite,
                      .out = operands[inputs].data[GT_VALUES],
                      .statuses = operands[inputs + 1].data[GT_VALUES]};
    const void **places[] = {&job.a, &job.b, &job.x, &job.y};
    for (int i = 0; i < inputs && i < 4; i++) *places[i] = operands[i].data[GT_VALUES];
    return job;
}

gt_status rescue_create(gt_plan *plan, const gt_operand *operands, bool definite,
                        device_rescue *out, gt_error *error) {
    *out = (device_rescue){.definite = definite};
    GT_TRY(device_fits(rescue_lay_out(dense_shape_of(batch_of(operands)), &out->layout), error));
    if (out->layout.workspace_bytes == 0) return GT_OK;
    return device_alloc(plan, out->layout.workspace_bytes, &out->workspace, error);
}

gt_status rescue_run(const gt_plan *plan, const device_rescue *rescue, const gt_operand *operands,
                     gt_error *error) {
    GT_TRY_CUDA(rescue_launch(rescue->layout, rescue_job_of(plan, operands, rescue->definite),
                              rescue->workspace, gt_plan_stream(plan)),
                error);
    return GT_OK;
}

static bool rescues_itself(const rescued_plan *state) {
    return state->tiled.tiling.tile <= LARGEST_SELF_RESCUING_TILE;
}

gt_status rescued_create_as(gt_plan *plan, const gt_operand *operands, bool definite,
                            gt_error *error) {
    rescued_plan *state = gt_plan_state(plan);
    GT_TRY(tiled_create(plan, operands, error));
    if (rescues_itself(state)) return GT_OK;
    return rescue_create(plan, operands, definite, &state->rescue, error);
}

gt_status rescued_create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return rescued_create_as(plan, operands, false, error);
}

gt_status rescued_run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const rescued_plan *state = gt_plan_state(plan);
    GT_TRY(tiled_run(plan, operands, error));
    if (rescues_itself(state)) return GT_OK;
    return rescue_run(plan, &state->rescue, operands, error);
}

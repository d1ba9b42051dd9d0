#include "variants/common/blocked.h"

#include "variants/common/batch.h"
#include "variants/common/device.h"

/* Below this it is slower than the tiled kernels, and could win only by chance on a batch too small
 * to show that. A table would then carry the choice to large ones. */
enum { LEAST_N = 17 };

const gt_param blocked_dense_params[] = {
    {"bands", "bands of 16 rows for each warp of a block", NAMES("1", "2", "4")},
    {0},
};

gt_status blocked_dense_create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    blocked_dense_plan *state = gt_plan_state(plan);
    if (batch_of(operands).n < LEAST_N)
        return GT_FAIL(error, GT_DECLINED, "it is for n from %d", LEAST_N);
    GT_TRY(device_fits(
        CONTEXT_OF(blocked_kernel, plan)
            .lay_out(dense_shape_of(batch_of(operands)), param_int(plan, "bands"), &state->layout),
        error));
    if (state->layout.workspace_bytes != 0)
        GT_TRY(device_alloc(plan, state->layout.workspace_bytes, &state->workspace, error));
    return rescue_create(plan, operands, false, &state->rescue, error);
}

gt_status blocked_dense_run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const blocked_dense_plan *state = gt_plan_state(plan);
    GT_TRY_CUDA(CONTEXT_OF(blocked_kernel, plan)
                    .launch(state->layout, dense_job_of(plan, operands), state->workspace,
                            gt_plan_stream(plan)),
                error);
    return rescue_run(plan, &state->rescue, operands, error);
}

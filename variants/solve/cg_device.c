/* Our CG: the whole solve is one kernel, which tests for convergence itself. With no launch and no
 * round trip in its loop, it gains most on small and middling systems. */
#include "kernels/sparse/cg.h"
#include "variants/common/device.h"
#include "variants/solve/inspect.h"

enum { MOST_ENTRIES_A_LANE = 16, MOST_LANES = 32 };

typedef struct state {
    inspection inspection;
    cg_layout layout;
    cg_job job;
} state;

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    const gt_operand *a = &operands[SOLVE_A];
    const double per_row = (double)a->nonzeros / (double)a->shape[0];
    const int lanes = param_int(plan, "lanes");
    if ((lanes > 1 && lanes > per_row) ||
        (lanes < MOST_LANES && lanes * MOST_ENTRIES_A_LANE < per_row))
        return GT_FAIL(error, GT_DECLINED, "the lanes are far from the length of a row");
    s->layout = (cg_layout){.lanes = lanes, .threads = param_int(plan, "block")};
    GT_TRY(
        device_fits(cg_lay_out(kernel_type_of(a->dtype), (int32_t)a->shape[0], &s->layout), error));
    GT_TRY(inspection_create(plan, a, true, &s->inspection, error));
    s->job = (cg_job){.inverse_diagonal = s->inspection.inverse_diagonal,
                      .tolerance = gt_case_real(gt_plan_case(plan), "tol"),
                      .max_iterations = (int)gt_case_int(gt_plan_case(plan), "max_iterations")};
    return gt_plan_alloc(plan, GT_DEVICE_MEMORY, s->layout.workspace_bytes, &s->job.workspace,
                         error);
}

static gt_status prepare(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const state *s = gt_plan_state(plan);
    return inspection_prepare(plan, &operands[SOLVE_A], &s->inspection, error);
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const state *s = gt_plan_state(plan);
    cg_job job = s->job;
    job.a = kernel_csr_of(&operands[SOLVE_A]);
    job.b = operands[SOLVE_B].data[GT_VALUES];
    job.x = operands[SOLVE_X].data[GT_VALUES];
    job.info = operands[SOLVE_INFO].data[GT_VALUES];
    GT_TRY_CUDA(cg_launch(s->layout, job, gt_plan_stream(plan)), error);
    return GT_OK;
}

const gt_variant solve_cg_device = {
    BUILT_IN_VARIANT,
    .name = "cg-device",
    .description = "our conjugate gradients, as one kernel",
    .kind = GT_CUSTOM,
    .flags = GT_CAPTURABLE,
    .params = PARAMS(PRECOND_PARAM,
                     {"lanes", "threads that share a row", NAMES("1", "2", "4", "8", "16", "32")},
                     {"block", "threads in a block", NAMES("256", "1024")}),
    .state_size = sizeof(state),
    .create = create,
    .prepare = prepare,
    .run = run,
};

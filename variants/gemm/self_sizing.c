#include "variants/gemm/self_sizing.h"

#include "variants/common/device.h"
#include "variants/gemm/gemm.h"

static gt_status choose_launch(const gt_plan *plan, batch shape, gemm_launch *out,
                               gt_error *error) {
    const self_sizing *kernel = &CONTEXT_OF(self_sizing, plan);
    const cudaError_t answer = kernel->plan(dense_shape_of(shape), out);
    if (answer == cudaErrorInvalidConfiguration)
        return GT_FAIL(error, GT_DECLINED, "%s", kernel->refusal);
    return device_fits(answer, error);
}

gt_status self_sizing_create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    self_sizing_plan *state = gt_plan_state(plan);
    const batch shape = batch_of(&operands[GEMM_A]);
    state->members = shape.count;
    return choose_launch(plan, shape, &state->launch, error);
}

gt_status self_sizing_run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const self_sizing_plan *state = gt_plan_state(plan);
    const batch shape = batch_of(&operands[GEMM_A]);
    gemm_launch launch = state->launch;
    if (shape.count != state->members)
        GT_TRY(choose_launch(plan, shape, &launch, error)); /* a slice */
    dense_job job = {.n = shape.n, .batch = shape.count};
    for (int i = GEMM_A; i <= GEMM_C; i++) job.operands[i] = operands[i].data[GT_VALUES];
    void *arguments[] = {&job, &launch.tiles};
    return gt_cuda_status(cudaLaunchKernel(launch.kernel, (dim3){launch.blocks, 1, 1},
                                           (dim3){launch.threads, 1, 1}, arguments,
                                           launch.shared_bytes, gt_plan_stream(plan)),
                          "launching the kernel", error);
}

#include "variants/gemm/self_sizing.h"

#include "variants/common/device.h"
#include "variants/common/tiled.h"
#include "variants/gemm/gemm.h"

gt_status self_sizing_create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const self_sizing *kernel = &CONTEXT_OF(self_sizing, plan);
    const cudaError_t answer =
        kernel->plan(dense_shape_of(batch_of(&operands[GEMM_A])), gt_plan_state(plan));
    if (answer == cudaErrorInvalidConfiguration)
        return GT_FAIL(error, GT_DECLINED, "%s", kernel->refusal);
    return device_fits(answer, error);
}

gt_status self_sizing_run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    gemm_launch launch = *(const gemm_launch *)gt_plan_state(plan);
    dense_job job = dense_job_of(plan, operands);
    const unsigned blocks = gemm_fit_batch(&launch, job.batch);
    void *arguments[] = {&job, &launch.tiles};
    return gt_cuda_status(cudaLaunchKernel(launch.kernel, (dim3){blocks, 1, 1},
                                           (dim3){launch.threads, 1, 1}, arguments,
                                           launch.shared_bytes, gt_plan_stream(plan)),
                          "launching the kernel", error);
}

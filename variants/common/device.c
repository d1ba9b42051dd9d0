#include "variants/common/device.h"

#include <string.h>

_Static_assert((int)KERNEL_F32 == GT_F32 && (int)KERNEL_F64 == GT_F64 &&
                   (int)KERNEL_C64 == GT_C64 && (int)KERNEL_C128 == GT_C128,
               "kernel_type follows gt_dtype");

kernel_type kernel_type_of(gt_dtype dtype) { return (kernel_type)dtype; }

gt_dtype dtype_of(kernel_type type) { return (gt_dtype)type; }

kernel_csr kernel_csr_of(const gt_operand *matrix) {
    return (kernel_csr){.type = kernel_type_of(matrix->dtype),
                        .rows = (int32_t)matrix->shape[0],
                        .row_starts = matrix->data[GT_ROW_STARTS],
                        .columns = matrix->data[GT_COLUMNS],
                        .values = matrix->data[GT_VALUES]};
}

dense_shape dense_shape_of(batch shape) {
    return (dense_shape){kernel_type_of(shape.dtype), shape.n, shape.count};
}

gt_status device_copy(void *to, const void *from, size_t bytes, cudaStream_t stream,
                      gt_error *error) {
    GT_TRY_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream), error);
    return GT_OK;
}

gt_status device_zeros(gt_plan *plan, size_t bytes, void *pointer, gt_error *error) {
    void *memory = NULL;
    GT_TRY(device_alloc(plan, bytes, &memory, error));
    memcpy(pointer, &memory, sizeof memory);
    GT_TRY_CUDA(cudaMemsetAsync(memory, 0, bytes, gt_plan_stream(plan)), error);
    return GT_OK;
}

gt_status device_read(const gt_plan *plan, void *to, const void *from, size_t bytes,
                      gt_error *error) {
    GT_TRY_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, gt_plan_stream(plan)),
                error);
    return gt_cuda_status(cudaStreamSynchronize(gt_plan_stream(plan)), "waiting for the device",
                          error);
}

gt_status write_integers(const gt_plan *plan, const gt_operand *to, const int32_t *values,
                         gt_error *error) {
    /* A copy from pageable memory has read its source by the time it returns. */
    if (to->home == GT_DEVICE)
        GT_TRY_CUDA(cudaMemcpyAsync(to->data[GT_VALUES], values, gt_operand_bytes(to),
                                    cudaMemcpyHostToDevice, gt_plan_stream(plan)),
                    error);
    else
        memcpy(to->data[GT_VALUES], values, gt_operand_bytes(to));
    return GT_OK;
}

gt_status device_fits(cudaError_t answer, gt_error *error) {
    if (answer == cudaErrorLaunchOutOfResources)
        return GT_FAIL(error, GT_DECLINED,
                       "it needs more registers or shared memory than this GPU gives a block");
    if (answer == cudaErrorNotSupported)
        return GT_FAIL(error, GT_DECLINED, "it needs a feature that this GPU lacks");
    return gt_cuda_status(answer, "loading the kernel", error);
}

DEFINE_RELEASE(destroy_stream, gt_cuda_status, cudaStreamDestroy)
DEFINE_RELEASE(destroy_event, gt_cuda_status, cudaEventDestroy)

gt_status device_stream(gt_plan *plan, cudaStream_t *out, gt_error *error) {
    GT_TRY_CUDA(cudaStreamCreateWithFlags(out, cudaStreamNonBlocking), error);
    return gt_plan_own(plan, *out, destroy_stream, error);
}

gt_status device_event(gt_plan *plan, cudaEvent_t *out, gt_error *error) {
    GT_TRY_CUDA(cudaEventCreateWithFlags(out, cudaEventDisableTiming), error);
    return gt_plan_own(plan, *out, destroy_event, error);
}

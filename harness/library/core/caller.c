#include "harness/library/core/caller.h"

#include <cuda_runtime_api.h>

/* With no GPU, every call gives one of these, whatever came before. */
static bool is_pending(cudaError_t code) {
    return code != cudaSuccess && code != cudaErrorNoDevice &&
           code != cudaErrorInsufficientDriver && code != cudaErrorStubLibrary;
}

gt_status caller_enter(gt_stream stream, bool *is_capturing, gt_error *error) {
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    cudaError_t earlier = cudaPeekAtLastError();
    /* The default stream cannot be captured. An error here is also from work before this call. */
    if (earlier == cudaSuccess && stream) earlier = cudaStreamIsCapturing(stream, &capture);
    *is_capturing = capture != cudaStreamCaptureStatusNone;
    if (!is_pending(earlier)) return GT_OK;
    return GT_FAIL(
        error, GT_INVALID,
        "an error from the caller's earlier CUDA work is pending, so nothing was done: %s; "
        "cudaGetLastError still reports it",
        cudaGetErrorString(earlier));
}

gt_status caller_enter_uncaptured(gt_stream stream, const char *step, gt_error *error) {
    bool is_capturing = false;
    GT_TRY(caller_enter(stream, &is_capturing, error));
    if (!is_capturing) return GT_OK;
    return GT_FAIL(error, GT_INVALID, "%s cannot be captured in a graph: do it before the capture",
                   step);
}

/* gt_cuda_status clears each error that it reports, and only a fault comes back. */
bool context_has_faulted(void) { return is_pending(cudaPeekAtLastError()); }

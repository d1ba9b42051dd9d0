#include <gputune/status.h>

#include <cuda_runtime_api.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void gt_error_set(gt_error *error, const char *format, ...) {
    if (!error) return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void gt_error_prefix(gt_error *error, const char *format, ...) {
    if (!error) return;
    const gt_error cause = *error;
    char context[sizeof error->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    gt_error_set(error, "%s: %s", context, cause.message);
}

gt_status gt_cuda_status(int code, const char *what, gt_error *error) {
    if (code == cudaSuccess) return GT_OK;
    /* CUDA keeps the error for the next cudaGetLastError, which would blame an innocent launch. */
    (void)cudaGetLastError();
    gt_status status = GT_FAILED;
    if (code == cudaErrorMemoryAllocation)
        status = GT_NO_MEMORY;
    else if (code == cudaErrorNoDevice || code == cudaErrorInsufficientDriver ||
             code == cudaErrorStubLibrary)
        status = GT_NO_GPU;
    return GT_FAIL(error, status, "%.*s: %s", (int)strcspn(what, "("), what,
                   cudaGetErrorString((cudaError_t)code));
}

#include <gputune/status.h>

#include <cuda_runtime_api.h>
#include <stdarg.h>
#include <stdbool.h>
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

static bool driver_is_too_old(int code, int *driver) {
    return (code == cudaErrorInsufficientDriver || code == cudaErrorCallRequiresNewerDriver ||
            code == cudaErrorUnsupportedPtxVersion) &&
           cudaDriverGetVersion(driver) == cudaSuccess && *driver > 0;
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
    else if (code == cudaErrorCallRequiresNewerDriver)
        status = GT_DECLINED;
    const int length = (int)strcspn(what, "(");
    int driver = 0;
    if (driver_is_too_old(code, &driver))
        return GT_FAIL(error, status,
                       "%.*s: gputune is built with CUDA %d.%d, and the driver is for CUDA %d.%d; "
                       "update the driver, or build with its toolkit",
                       length, what, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10,
                       driver / 1000, driver % 1000 / 10);
    return GT_FAIL(error, status, "%.*s: %s%s", length, what, cudaGetErrorString((cudaError_t)code),
                   code == cudaErrorNoKernelImageForDevice
                       ? "; build with this GPU's compute capability in CUDA_ARCH"
                       : "");
}

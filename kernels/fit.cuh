// Asks the device whether it can run a kernel with a given amount of shared memory.
#pragma once

#include <cuda_runtime.h>

// Raises the kernel's limit to `shared_bytes`. cudaErrorLaunchOutOfResources means it does not fit.
template <class Kernel> cudaError_t reserve_shared(Kernel kernel, size_t shared_bytes) {
    int device = 0, limit = 0;
    cudaError_t status = cudaGetDevice(&device);
    if (status == cudaSuccess)
        status = cudaDeviceGetAttribute(&limit, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
    if (status != cudaSuccess) return status;
    if (shared_bytes > static_cast<size_t>(limit)) return cudaErrorLaunchOutOfResources;
    return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                static_cast<int>(shared_bytes));
}

// How many blocks of the kernel the whole device holds at once.
template <class Kernel>
cudaError_t resident_blocks(Kernel kernel, int threads, size_t shared_bytes, int *blocks) {
    int device = 0, processors = 0, each = 0;
    cudaError_t status = cudaGetDevice(&device);
    if (status == cudaSuccess)
        status = cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device);
    if (status == cudaSuccess)
        status =
            cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, shared_bytes);
    *blocks = processors * each;
    return status == cudaSuccess && each == 0 ? cudaErrorLaunchOutOfResources : status;
}

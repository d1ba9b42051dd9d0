// Asks the device whether it can run a kernel with a given amount of shared memory.
#pragma once

#include "kernels/launch.h"

#include <cuda_runtime.h>

// For __launch_bounds__: a multiprocessor of Turing's holds only 1,024 threads.
constexpr int blocks_that_fit([[maybe_unused]] int threads, int wanted) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
    if (wanted * threads > 1024) return 1024 / threads;
#endif
    return wanted;
}

inline cudaError_t device_attribute(cudaDeviceAttr attribute, int *value) {
    int device = 0;
    KERNEL_TRY(cudaGetDevice(&device));
    return cudaDeviceGetAttribute(value, attribute, device);
}

// The most dynamic shared memory that a block of the kernel can have.
template <class Kernel> cudaError_t shared_room(Kernel kernel, size_t *bytes) {
    int limit = 0;
    cudaFuncAttributes attributes;
    KERNEL_TRY(device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, &limit));
    KERNEL_TRY(cudaFuncGetAttributes(&attributes, kernel));
    *bytes = limit - attributes.sharedSizeBytes;
    return cudaSuccess;
}

// cudaErrorLaunchOutOfResources means that `shared_bytes` do not fit. The limit belongs to the
// kernel, which other plans share, so it is raised all the way.
template <class Kernel> cudaError_t reserve_shared(Kernel kernel, size_t shared_bytes) {
    size_t room = 0;
    KERNEL_TRY(shared_room(kernel, &room));
    if (shared_bytes > room) return cudaErrorLaunchOutOfResources;
    return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                static_cast<int>(room));
}

// The same, for a kernel that is empty unless it was compiled for at least that `architecture`:
// a compute capability, times ten. cudaErrorNotSupported means that it was not.
template <class Kernel>
cudaError_t reserve_shared_from(int architecture, Kernel kernel, size_t shared_bytes) {
    cudaFuncAttributes built;
    KERNEL_TRY(cudaFuncGetAttributes(&built, kernel));
    return built.ptxVersion < architecture ? cudaErrorNotSupported
                                           : reserve_shared(kernel, shared_bytes);
}

// How many blocks of the kernel the whole device holds at once.
template <class Kernel>
cudaError_t resident_blocks(Kernel kernel, int threads, size_t shared_bytes, int *blocks) {
    int processors = 0, each = 0;
    KERNEL_TRY(device_attribute(cudaDevAttrMultiProcessorCount, &processors));
    KERNEL_TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, shared_bytes));
    *blocks = processors * each;
    return each == 0 ? cudaErrorLaunchOutOfResources : cudaSuccess;
}

// The blocks of a cooperative launch, up to `useful`. cudaErrorNotSupported means there is none.
template <class Kernel>
cudaError_t cooperative_blocks(Kernel kernel, int threads, size_t shared_bytes, int64_t useful,
                               int *blocks) {
    int cooperative = 0;
    KERNEL_TRY(device_attribute(cudaDevAttrCooperativeLaunch, &cooperative));
    KERNEL_TRY(resident_blocks(kernel, threads, shared_bytes, blocks));
    if (useful < *blocks) *blocks = useful;
    return cooperative ? cudaSuccess : cudaErrorNotSupported;
}

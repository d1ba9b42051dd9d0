// From compute capability 9.0, a kernel can start before the one ahead of it in the stream has
// ended, which hides its launch and set-up.
#pragma once

#include "kernels/launch.h"

#include <cuda_runtime.h>

__device__ inline void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// An overlapping kernel calls this before it touches memory that the one ahead does.
__device__ inline void await_kernel_before() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// Whether the kernel was compiled for a card on which it may overlap the one before.
template <class Kernel> cudaError_t can_overlap(Kernel kernel, bool *overlaps) {
    cudaFuncAttributes built;
    KERNEL_TRY(cudaFuncGetAttributes(&built, kernel));
    *overlaps = built.ptxVersion >= 90;
    return cudaSuccess;
}

// `overlaps` is from can_overlap.
template <class Kernel, class... Arguments>
cudaError_t launch_overlapping(bool overlaps, Kernel kernel, dim3 blocks, dim3 threads,
                               size_t shared_bytes, cudaStream_t stream,
                               const Arguments &...arguments) {
    cudaLaunchAttribute attribute{};
    attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attribute.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{blocks, threads,    shared_bytes,
                                    stream, &attribute, overlaps ? 1U : 0U};
    return cudaLaunchKernelEx(&config, kernel, arguments...);
}

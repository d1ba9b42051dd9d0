// From compute capability 9.0, a kernel can start before the one ahead of it in the stream has
// ended, which hides its launch and set-up.
#pragma once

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

// `overlaps` must be false for a kernel compiled for an earlier card.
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

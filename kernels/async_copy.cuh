// Copies from global to shared memory that do not pass through registers, on cards that have them.
#pragma once

#include <cuda_runtime.h>

__device__ inline unsigned shared_address(const void *pointer) {
    return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

// Hopper's copy engine sees ordinary stores, and a barrier just opened, only after this.
__device__ inline void fence_for_async_units() {
#if __CUDA_ARCH__ >= 900
    asm volatile("fence.proxy.async;" ::: "memory");
#endif
}

// Writes zeros instead, and reads nothing, where `inside` is false.
template <class T> __device__ inline void copy_async(T *shared, const T *global, bool inside) {
#if __CUDA_ARCH__ >= 800
    const unsigned address = shared_address(shared);
    const int bytes = inside ? sizeof(T) : 0;
    if constexpr (sizeof(T) == 16)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(global),
                     "r"(bytes)
                     : "memory");
    else
        asm volatile("cp.async.ca.shared.global [%0], [%1], %3, %2;" ::"r"(address), "l"(global),
                     "r"(bytes), "n"(sizeof(T))
                     : "memory");
#else
    *shared = inside ? *global : T{};
#endif
}

// Closes the group of copies issued since the last commit.
__device__ inline void commit_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// Waits until at most PENDING of this thread's groups are in flight. Other threads need a barrier
// too.
template <int PENDING> __device__ inline void await_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
#endif
}

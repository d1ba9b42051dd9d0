// A barrier in shared memory that can also wait for bytes in flight. Before compute capability 8.0
// it does nothing, and its kernels must not be launched.
#pragma once

#include "kernels/async_copy.cuh"

#include <stdint.h>

// But for open(), a whole warp makes each call, and counts once.
class Mbarrier {
  public:
    __device__ void open([[maybe_unused]] int warps) {
#if __CUDA_ARCH__ >= 800
        asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared_address(this)), "r"(warps)
                     : "memory");
#endif
    }

    __device__ void expect([[maybe_unused]] unsigned bytes) {
#if __CUDA_ARCH__ >= 900
        if (threadIdx.x % 32 == 0)
            asm volatile("mbarrier.expect_tx.relaxed.cta.shared::cta.b64 [%0], %1;" ::"r"(
                             shared_address(this)),
                         "r"(bytes)
                         : "memory");
#endif
    }

    __device__ void arrive() {
        __syncwarp();
#if __CUDA_ARCH__ >= 800
        if (threadIdx.x % 32 == 0)
            asm volatile("{\n.reg .b64 state;\nmbarrier.arrive.shared.b64 state, [%0];\n}" ::"r"(
                             shared_address(this))
                         : "memory");
#endif
    }

    // Until that round, counting from 0, is complete.
    __device__ void wait([[maybe_unused]] int round) {
#if __CUDA_ARCH__ >= 800
        asm volatile("{\n.reg .pred done;\nagain:\n"
#if __CUDA_ARCH__ >= 900
                     "mbarrier.try_wait.parity.shared.b64 done, [%0], %1;\n"
#else
                     "mbarrier.test_wait.parity.shared.b64 done, [%0], %1;\n"
#endif
                     "@!done bra again;\n}" ::"r"(shared_address(this)),
                     "r"(round % 2)
                     : "memory");
#endif
    }

  private:
    uint64_t state_;
};

// A ring of stages in shared memory, which one warp fills while others use them.
#pragma once

#include "kernels/async_copy.cuh"
#include "kernels/warp_group.cuh"

// Before compute capability 8.0 this does nothing, and its kernels must not be launched.
template <int STAGES> class Ring {
  public:
    // One thread calls this, before a barrier.
    __device__ void open(int user_warps) {
        for (int stage = 0; stage < STAGES; stage++)
            init(&full_[stage], 1), init(&empty_[stage], user_warps);
#if __CUDA_ARCH__ >= 900
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
#endif
    }

    // The filling warp makes these three calls for each turn, with copies of `bytes` in all.
    __device__ void begin_filling(int turn, [[maybe_unused]] unsigned bytes) {
        if (turn >= STAGES) wait(&empty_[turn % STAGES], turn / STAGES - 1);
#if __CUDA_ARCH__ >= 900
        if (threadIdx.x % 32 == 0)
            asm volatile("mbarrier.expect_tx.relaxed.cta.shared::cta.b64 [%0], %1;" ::"r"(
                             shared_address(&full_[turn % STAGES])),
                         "r"(bytes)
                         : "memory");
#endif
    }

    __device__ void copy([[maybe_unused]] int turn, char *to, const char *from, unsigned bytes) {
#if __CUDA_ARCH__ >= 900
        if (threadIdx.x % 32 == 0)
            asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], "
                         "[%1], %2, [%3];" ::"r"(shared_address(to)),
                         "l"(from), "r"(bytes), "r"(shared_address(&full_[turn % STAGES]))
                         : "memory");
#else
        for (unsigned i = threadIdx.x % 32; i < bytes / 16; i += 32)
            copy_async(reinterpret_cast<int4 *>(to) + i, reinterpret_cast<const int4 *>(from) + i,
                       true);
#endif
    }

    __device__ void end_filling(int turn) {
#if __CUDA_ARCH__ < 900
        commit_copies();
        await_copies<0>();
#endif
        arrive(&full_[turn % STAGES]);
    }

    // Each using warp makes these two.
    __device__ void await(int turn) { wait(&full_[turn % STAGES], turn / STAGES); }
    __device__ void release(int turn) { arrive(&empty_[turn % STAGES]); }

  private:
    __device__ static void init([[maybe_unused]] uint64_t *barrier, [[maybe_unused]] int count) {
#if __CUDA_ARCH__ >= 800
        asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared_address(barrier)), "r"(count)
                     : "memory");
#endif
    }

    __device__ static void arrive([[maybe_unused]] uint64_t *barrier) {
        __syncwarp();
#if __CUDA_ARCH__ >= 800
        if (threadIdx.x % 32 == 0)
            asm volatile("{\n.reg .b64 state;\nmbarrier.arrive.shared.b64 state, [%0];\n}" ::"r"(
                             shared_address(barrier))
                         : "memory");
#endif
    }

    __device__ static void wait([[maybe_unused]] uint64_t *barrier, [[maybe_unused]] int round) {
#if __CUDA_ARCH__ >= 800
        asm volatile("{\n.reg .pred done;\nagain:\n"
#if __CUDA_ARCH__ >= 900
                     "mbarrier.try_wait.parity.shared.b64 done, [%0], %1;\n"
#else
                     "mbarrier.test_wait.parity.shared.b64 done, [%0], %1;\n"
#endif
                     "@!done bra again;\n}" ::"r"(shared_address(barrier)),
                     "r"(round % 2)
                     : "memory");
#endif
    }

    uint64_t full_[STAGES], empty_[STAGES];
};

// A ring of buffers in shared memory, which one warp fills while others use them.
#pragma once

#include "kernels/mbarrier.cuh"

template <int BUFFERS> class Ring {
  public:
    // One thread calls this, before a barrier.
    __device__ void open(int user_warps) {
        for (int slot = 0; slot < BUFFERS; slot++)
            full_[slot].open(1), empty_[slot].open(user_warps);
    }

    // The filling warp makes these three calls for each turn, with copies of `bytes` in all.
    __device__ void begin_filling(int turn, unsigned bytes) {
        if (turn >= BUFFERS) empty_[turn % BUFFERS].wait(turn / BUFFERS - 1);
        full_[turn % BUFFERS].expect(bytes);
    }

    __device__ void copy([[maybe_unused]] int turn, char *to, const char *from, unsigned bytes) {
#if __CUDA_ARCH__ >= 900
        if (threadIdx.x % 32 == 0)
            asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], "
                         "[%1], %2, [%3];" ::"r"(shared_address(to)),
                         "l"(from), "r"(bytes), "r"(shared_address(&full_[turn % BUFFERS]))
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
        full_[turn % BUFFERS].arrive();
    }

    // Each using warp makes these two.
    __device__ void await(int turn) { full_[turn % BUFFERS].wait(turn / BUFFERS); }
    __device__ void release(int turn) { empty_[turn % BUFFERS].arrive(); }

  private:
    Mbarrier full_[BUFFERS], empty_[BUFFERS];
};

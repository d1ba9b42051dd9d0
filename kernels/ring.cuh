// A ring of buffers in shared memory, which some warps fill while others use them.
#pragma once

#include "kernels/mbarrier.cuh"

// Where a turn falls in a ring of `size` buffers.
struct RingTurn {
    int slot = 0, lap = 0;

    __device__ RingTurn next(int size) const {
        return slot + 1 < size ? RingTurn{slot + 1, lap} : RingTurn{0, lap + 1};
    }
};

template <int MOST_BUFFERS> class Ring {
  public:
    // One thread calls this, before a barrier, with the arrivals that free a buffer and that fill
    // it. In the calls below, a warp is one arrival.
    __device__ void open(int freeing, int filling = 1) {
        for (int slot = 0; slot < MOST_BUFFERS; slot++)
            full_[slot].open(filling), empty_[slot].open(freeing);
    }

    // For those that make their own copies and arrivals. A new barrier counts the round before its
    // first as complete.
    __device__ void await_empty(RingTurn turn) { empty_[turn.slot].wait(turn.lap + 1); }
    __device__ Mbarrier &full(RingTurn turn) { return full_[turn.slot]; }
    __device__ Mbarrier &empty(RingTurn turn) { return empty_[turn.slot]; }

    // Otherwise, the filling warp makes these three calls for each turn, with copies of `bytes` in
    // all.
    __device__ void begin_filling(RingTurn turn, unsigned bytes) {
        if (turn.lap > 0) await_empty(turn);
        full_[turn.slot].expect(bytes);
    }

    __device__ void copy([[maybe_unused]] RingTurn turn, char *to, const char *from,
                         unsigned bytes) {
#if __CUDA_ARCH__ >= 900
        if (threadIdx.x % 32 == 0)
            asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], "
                         "[%1], %2, [%3];" ::"r"(shared_address(to)),
                         "l"(from), "r"(bytes), "r"(shared_address(&full_[turn.slot]))
                         : "memory");
#else
        for (unsigned i = threadIdx.x % 32; i < bytes / 16; i += 32)
            copy_async(reinterpret_cast<int4 *>(to) + i, reinterpret_cast<const int4 *>(from) + i,
                       true);
#endif
    }

    __device__ void end_filling(RingTurn turn) {
#if __CUDA_ARCH__ < 900
        commit_copies();
        await_copies<0>();
#endif
        full_[turn.slot].arrive();
    }

    // Each using warp makes these two.
    __device__ void await(RingTurn turn) { full_[turn.slot].wait(turn.lap); }
    __device__ void release(RingTurn turn) { empty_[turn.slot].arrive(); }

  private:
    Mbarrier full_[MOST_BUFFERS], empty_[MOST_BUFFERS];
};

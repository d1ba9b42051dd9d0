// Sums over a launch that is one cluster, of two blocks or more. Each block sends its partial
// straight to every block's shared memory, which needs no fence. Before compute capability 9.0 this
// does nothing.
#pragma once

#include "kernels/grid_sum.cuh"
#include "kernels/mbarrier.cuh"

constexpr int LARGEST_CLUSTER = 16;

// It lives in shared memory.
class ClusterSum {
  public:
    // One thread calls this, before a barrier().
    __device__ void open() {
        for (Mbarrier &arrived : arrived_) arrived.open(1);
        fence_for_async_units();
    }

    __device__ static void barrier() {
#if __CUDA_ARCH__ >= 900
        cooperative_groups::this_cluster().sync();
#endif
    }

    // Thread 0 of each block calls take(sum), and the block needs a barrier before the next turn.
    // Only with PUBLISHES do the other blocks then see what this one wrote.
    template <int COUNT, bool PUBLISHES, class Take>
    __device__ void to_one_thread([[maybe_unused]] unsigned turn, [[maybe_unused]] double2 value,
                                  [[maybe_unused]] Take take) {
#if __CUDA_ARCH__ >= 900
        value = sum_over_block<COUNT>(value);
        // The block has just met, so one warp's fence covers it all, while the first takes the sum.
        if (PUBLISHES && threadIdx.x / 32 == 1)
            asm volatile("barrier.cluster.arrive.release;" ::: "memory");
        else if (PUBLISHES)
            asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
        if (threadIdx.x < 32) {
            // The halves alternate: a fast block may send its next partial while a slow one reads
            // these.
            Mbarrier &arrived = arrived_[turn % 2];
            double2 *partials = partials_[turn % 2];
            if (threadIdx.x < gridDim.x)
                asm volatile(
                    "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v2.b64 [%0], {%1, "
                    "%2}, [%3];" ::"r"(in_block(partials + blockIdx.x, threadIdx.x)),
                    "l"(__double_as_longlong(value.x)), "l"(__double_as_longlong(value.y)),
                    "r"(in_block(&arrived, threadIdx.x))
                    : "memory");
            arrived.expect(gridDim.x * sizeof value);
            arrived.arrive();
            arrived.wait(turn / 2);
            value = sum_over_warp<COUNT, LARGEST_CLUSTER>(
                threadIdx.x < gridDim.x ? partials[threadIdx.x] : double2{});
            if (threadIdx.x == 0) take(value);
            __syncwarp();
        }
        if (PUBLISHES) asm volatile("barrier.cluster.wait;" ::: "memory");
#endif
    }

  private:
#if __CUDA_ARCH__ >= 900
    __device__ static unsigned in_block(const void *own, unsigned block) {
        unsigned address;
        asm("mapa.shared::cluster.u32 %0, %1, %2;"
            : "=r"(address)
            : "r"(shared_address(own)), "r"(block));
        return address;
    }
#endif

    double2 partials_[2][LARGEST_CLUSTER];
    Mbarrier arrived_[2];
};

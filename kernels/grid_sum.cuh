// Sums over every thread of a launch, whose blocks are whole warps. The order of addition is fixed,
// so every block gets the same bits and takes the same branches, and so does every run.
#pragma once

#include "kernels/warp.cuh"

#include <cooperative_groups.h>

constexpr int LARGEST_CLUSTER = 16;

__device__ inline double2 plus(double2 a, double2 b) { return {a.x + b.x, a.y + b.y}; }

template <int WIDTH = 32> __device__ inline double2 sum_over_warp(double2 value) {
    return {sum_over_lanes<WIDTH>(value.x), sum_over_lanes<WIDTH>(value.y)};
}

// The first warp gets the sum. There must be a barrier before the next call.
__device__ inline double2 sum_over_block(double2 value) {
    __shared__ double2 of_warp[32];
    value = sum_over_warp(value);
    if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
    __syncthreads();
    return threadIdx.x < 32
               ? sum_over_warp(threadIdx.x < blockDim.x / 32 ? of_warp[threadIdx.x] : double2{})
               : value;
}

// True in the block that is the last of `blocks` to get here, which then sees what the others
// wrote. `arrived` is zero before, and after.
__device__ inline bool is_last_block(unsigned *arrived, unsigned blocks) {
    __syncthreads();
    bool last = false;
    if (threadIdx.x == 0) {
        __threadfence();
        last = atomicInc(arrived, blocks - 1) == blocks - 1;
        __threadfence();
    }
    return __syncthreads_or(last);
}

// For an ordinary launch: one thread calls take(sum). `partials` has an element for each block.
template <class Take>
__device__ inline void sum_in_last_block(double2 value, double2 *partials, unsigned *arrived,
                                         Take take) {
    value = sum_over_block(value);
    if (gridDim.x > 1) {
        if (threadIdx.x == 0) partials[blockIdx.x] = value;
        if (!is_last_block(arrived, gridDim.x)) return;
        value = {};
#pragma unroll 4
        for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x)
            value = plus(value, __ldcg(partials + block));
        value = sum_over_block(value);
    }
    if (threadIdx.x == 0) take(value);
}

// For a launch that is cooperative, or one cluster. Each sum is also a barrier across the grid.
class GridSum {
  public:
    // `partials` holds 2 * gridDim.x elements.
    __device__ explicit GridSum(double2 *partials, bool in_cluster = false)
        : partials_(partials), in_cluster_(in_cluster) {}

    __device__ void barrier() const {
        if (gridDim.x == 1) return __syncthreads();
#if __CUDA_ARCH__ >= 900
        if (in_cluster_) return cooperative_groups::this_cluster().sync();
#endif
        cooperative_groups::this_grid().sync();
    }

    // Thread 0 of each block calls take(sum). The block needs a barrier before the next sum.
    template <class Take> __device__ void to_one_thread(double2 value, Take take) {
        value = sum_over_block(value);
        // The halves alternate: a fast block may write its next partial while a slow one reads
        // these.
        if (gridDim.x > 1)
            value = in_cluster_ ? over_cluster(value, turn_++ % 2) : over_grid(value, turn_++ % 2);
        if (threadIdx.x == 0) take(value);
    }

    __device__ double2 operator()(double2 value) {
        __shared__ double2 total;
        to_one_thread(value, [](double2 sum) { total = sum; });
        __syncthreads();
        return total;
    }

  private:
    __device__ double2 over_grid(double2 value, unsigned half) const {
        double2 *partials = partials_ + half * gridDim.x;
        if (threadIdx.x == 0) partials[blockIdx.x] = value;
        barrier();
        if (threadIdx.x >= 32) return value;
        value = {};
#pragma unroll 5
        for (unsigned block = threadIdx.x; block < gridDim.x; block += 32)
            value = plus(value, partials[block]);
        return sum_over_warp(value);
    }

    // Each block writes its partial into every block's shared memory.
    __device__ double2 over_cluster(double2 value, [[maybe_unused]] unsigned half) const {
#if __CUDA_ARCH__ >= 900
        __shared__ double2 of_block[2][LARGEST_CLUSTER];
        if (threadIdx.x < gridDim.x)
            *cooperative_groups::this_cluster().map_shared_rank(&of_block[half][blockIdx.x],
                                                                threadIdx.x) = value;
        barrier();
        if (threadIdx.x < 32)
            value = sum_over_warp<LARGEST_CLUSTER>(
                threadIdx.x < gridDim.x ? of_block[half][threadIdx.x] : double2{});
#endif
        return value;
    }

    double2 *partials_;
    bool in_cluster_;
    unsigned turn_ = 0;
};

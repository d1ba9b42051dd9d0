// Sums over every thread of a launch, whose blocks are whole warps. The order of addition is fixed,
// so every block gets the same bits and takes the same branches, and so does every run.
#pragma once

#include "kernels/warp.cuh"

#include <cooperative_groups.h>

__device__ inline double2 plus(double2 a, double2 b) { return {a.x + b.x, a.y + b.y}; }

// With COUNT 1, only x is summed.
template <int COUNT, int WIDTH = 32> __device__ inline double2 sum_over_warp(double2 value) {
    return {sum_over_lanes<WIDTH>(value.x), COUNT == 2 ? sum_over_lanes<WIDTH>(value.y) : 0};
}

// The first warp gets the sum. There must be a barrier before the next call.
template <int COUNT = 2> __device__ inline double2 sum_over_block(double2 value) {
    __shared__ double2 of_warp[32];
    value = sum_over_warp<COUNT>(value);
    if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
    __syncthreads();
    if (threadIdx.x >= 32) return value;
    if (blockDim.x > 512)
        return sum_over_warp<COUNT>(threadIdx.x < blockDim.x / 32 ? of_warp[threadIdx.x]
                                                                  : double2{});
    return sum_over_warp<COUNT, 16>(threadIdx.x % 16 < blockDim.x / 32 ? of_warp[threadIdx.x % 16]
                                                                       : double2{});
}

// True in the block that is the last of `blocks` to get here, which then sees what the others
// wrote. `arrived` is zero before, and after.
__device__ inline bool is_last_block(unsigned *arrived, unsigned blocks) {
    __syncthreads();
    unsigned before = 0;
    if (threadIdx.x == 0)
        asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;"
                     : "=r"(before)
                     : "l"(arrived), "r"(blocks - 1)
                     : "memory");
    return __syncthreads_or(threadIdx.x == 0 && before == blocks - 1);
}

// For an ordinary launch: one thread calls take(sum). `partials` has an element for each block.
template <int COUNT, class Take>
__device__ inline void sum_in_last_block(double2 value, double2 *partials, unsigned *arrived,
                                         Take take) {
    value = sum_over_block<COUNT>(value);
    if (gridDim.x > 1) {
        if (threadIdx.x == 0) partials[blockIdx.x] = value;
        if (!is_last_block(arrived, gridDim.x)) return;
        value = {};
#pragma unroll 4
        for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x)
            value = plus(value, __ldcg(partials + block));
        value = sum_over_block<COUNT>(value);
    }
    if (threadIdx.x == 0) take(value);
}

// For a cooperative launch. Each sum is also a barrier across the grid.
class GridSum {
  public:
    // `partials` holds 2 * gridDim.x elements.
    __device__ explicit GridSum(double2 *partials) : partials_(partials) {}

    __device__ static void barrier() {
        if (gridDim.x == 1)
            __syncthreads();
        else
            cooperative_groups::this_grid().sync();
    }

    // Thread 0 of each block calls take(sum). The block needs a barrier before the next sum.
    template <int COUNT, class Take> __device__ void to_one_thread(double2 value, Take take) {
        value = sum_over_block<COUNT>(value);
        if (gridDim.x > 1) {
            // The halves alternate: a fast block may write its next partial while a slow one reads
            // these.
            double2 *half = partials_ + turn_++ % 2 * gridDim.x;
            if (threadIdx.x == 0) half[blockIdx.x] = value;
            barrier();
            if (threadIdx.x >= 32) return;
            value = {};
#pragma unroll 5
            for (unsigned block = threadIdx.x; block < gridDim.x; block += 32)
                value = plus(value, half[block]);
            value = sum_over_warp<COUNT>(value);
        }
        if (threadIdx.x == 0) take(value);
    }

    __device__ double2 operator()(double2 value) {
        __shared__ double2 total;
        to_one_thread<2>(value, [](double2 sum) { total = sum; });
        __syncthreads();
        return total;
    }

  private:
    double2 *partials_;
    unsigned turn_ = 0;
};

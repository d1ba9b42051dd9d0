// A sum over every thread of a cooperative launch, which is also a barrier across the grid.
#pragma once

#include "kernels/warp.cuh"

#include <cooperative_groups.h>

// The order of addition is fixed, so every thread gets the same bits and takes the same branches.
class GridSum {
  public:
    // `partials` holds 2 * gridDim.x elements, and the block is whole warps.
    __device__ explicit GridSum(double2 *partials) : partials_(partials) {}

    __device__ double2 operator()(double2 value) {
        __shared__ double2 of_warp[32], total;
        const unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32;
        value = over_warp(value);
        if (lane == 0) of_warp[warp] = value;
        __syncthreads();
        if (warp == 0) value = over_warp(lane < blockDim.x / 32 ? of_warp[lane] : double2{});
        if (gridDim.x > 1) {
            // The halves alternate: a fast block may write its next partial while a slow one reads
            // these.
            double2 *half = partials_ + (turn_++ % 2) * gridDim.x;
            if (threadIdx.x == 0) half[blockIdx.x] = value;
            cooperative_groups::this_grid().sync();
            if (warp == 0) {
                value = {};
#pragma unroll 5
                for (unsigned block = lane; block < gridDim.x; block += 32)
                    value = plus(value, half[block]);
                value = over_warp(value);
            }
        }
        if (threadIdx.x == 0) total = value;
        __syncthreads();
        return total;
    }

  private:
    __device__ static double2 plus(double2 a, double2 b) { return {a.x + b.x, a.y + b.y}; }

    __device__ static double2 over_warp(double2 value) {
        return {sum_over_lanes<32>(value.x), sum_over_lanes<32>(value.y)};
    }

    double2 *partials_;
    unsigned turn_ = 0;
};

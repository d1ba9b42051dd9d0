// The teams of more than one thread. See team.h.
#pragma once

#include "kernels/fit/team.h"
#include "kernels/warp.cuh"

struct Warp {
    static constexpr int SIZE = 32;
    __device__ static void meet() { __syncwarp(); }
};

struct Block {
    static constexpr int SIZE = 128;
    __device__ static void meet() { __syncthreads(); }
};

template <class Team> __device__ inline int team_rank(Team) { return threadIdx.x % Team::SIZE; }
template <class Team> __device__ inline int team_size(Team) { return Team::SIZE; }

__device__ __forceinline__ void team_sum(Warp, double *values, int count) {
#pragma unroll
    for (int i = 0; i < count; i++) values[i] = sum_over_lanes<32>(values[i]);
}

__device__ __forceinline__ void team_shift(Warp team, double *values, int count, int distance) {
#pragma unroll
    for (int i = 0; i < count; i++) {
        const double shifted = __shfl_up_sync(~0U, values[i], distance);
        values[i] = team_rank(team) < distance ? 0 : shifted;
    }
}

__device__ __forceinline__ void team_sum(Block, double *values, int count) {
    __shared__ double of_warp[MOST_TEAM_VALUES][Block::SIZE / 32];
    team_sum(Warp{}, values, count);
    __syncthreads();
#pragma unroll
    for (int i = 0; i < count; i++)
        if (threadIdx.x % 32 == 0) of_warp[i][threadIdx.x / 32] = values[i];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < count; i++)
        values[i] = of_warp[i][0] + of_warp[i][1] + of_warp[i][2] + of_warp[i][3];
}

__device__ __forceinline__ void team_shift(Block, double *values, int count, int distance) {
    constexpr int AT_ONCE = 6;
    __shared__ double posted[AT_ONCE][Block::SIZE];
#pragma unroll
    for (int first = 0; first < count; first += AT_ONCE) {
        __syncthreads();
#pragma unroll
        for (int i = first; i < first + AT_ONCE && i < count; i++)
            posted[i - first][threadIdx.x] = values[i];
        __syncthreads();
#pragma unroll
        for (int i = first; i < first + AT_ONCE && i < count; i++)
            values[i] = threadIdx.x < distance ? 0 : posted[i - first][threadIdx.x - distance];
    }
}

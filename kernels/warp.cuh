// Exchanges within aligned runs of WIDTH lanes. The whole warp makes each call.
#pragma once

#include "kernels/scalar.cuh"

template <int WIDTH, class R> __device__ inline R from_lane(R value, int lane) {
    return __shfl_sync(~0U, value, lane, WIDTH);
}
template <int WIDTH, class R> __device__ inline Complex<R> from_lane(Complex<R> value, int lane) {
    return {from_lane<WIDTH>(value.re, lane), from_lane<WIDTH>(value.im, lane)};
}

// The shuffle shows the compiler that a warp takes branches on it as one.
__device__ inline int warp_in_block() { return from_lane<32>(threadIdx.x / 32, 0); }

// Every lane gets the result.
template <int WIDTH, class R, class Combine>
__device__ inline R over_lanes(R value, Combine combine) {
#pragma unroll
    for (int step = WIDTH / 2; step > 0; step /= 2)
        value = combine(value, __shfl_xor_sync(~0U, value, step));
    return value;
}

template <int WIDTH, class R> __device__ inline R sum_over_lanes(R value) {
    return over_lanes<WIDTH>(value, [](R a, R b) { return a + b; });
}
template <int WIDTH, class R> __device__ inline Complex<R> sum_over_lanes(Complex<R> value) {
    return {sum_over_lanes<WIDTH>(value.re), sum_over_lanes<WIDTH>(value.im)};
}

template <int WIDTH> __device__ inline unsigned max_over_lanes(unsigned value) {
#if __CUDA_ARCH__ >= 800
    if constexpr (WIDTH == 32)
        return __reduce_max_sync(~0U, value);
    else
#endif
        return over_lanes<WIDTH>(value, [](unsigned a, unsigned b) { return a > b ? a : b; });
}

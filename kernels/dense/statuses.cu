#include "kernels/dense/statuses.h"

#include "kernels/dense/chain_sums.cuh"

namespace {

constexpr int THREADS = 128; // a warp for each member

__device__ inline int64_t member_of_warp() {
    return (static_cast<int64_t>(blockIdx.x) * THREADS + threadIdx.x) / 32;
}

// This lane's share of the squared norms of a member of each of two batches.
template <class T>
__device__ double2 squares_of(const T *first, const T *second, int64_t member, int n) {
    double2 sums = {};
#pragma unroll 8
    for (int i = threadIdx.x % 32; i < n * n; i += 32) {
        add_square(sums.x, first[member * n * n + i]);
        add_square(sums.y, second[member * n * n + i]);
    }
    return sums;
}

template <class T>
__global__ void inverse_statuses(dense_shape shape, const T *a, const T *inverse,
                                 int32_t *statuses) {
    const int64_t member = member_of_warp();
    if (member >= shape.batch) return;
    const double2 squares = squares_of(a, inverse, member, shape.n);
    const bool doubted = inverse_is_doubtful(ROUNDOFF<T>, sum_over_lanes<32>(squares.x),
                                             sum_over_lanes<32>(squares.y));
    if (threadIdx.x % 32 == 0)
        statuses[member] = doubted || statuses[member] != 0 ? MEMBER_FLAGGED : MEMBER_OK;
}

template <class T> __global__ void chain_end(dense_shape shape, chain_ending in) {
    const int64_t member = member_of_warp(), n = shape.n;
    if (member >= shape.batch) return;
    ChainSums<T> sums;
    const double2 squares =
        squares_of(static_cast<const T *>(in.a), static_cast<const T *>(in.b), member, n);
    sums.add_factors(squares.x, squares.y);
    for (int64_t i = threadIdx.x % 32, at = member * n + i; i < n; i += 32, at += 32)
        sums.add(static_cast<const T *>(in.w)[at], static_cast<const T *>(in.x)[at],
                 static_cast<const T *>(in.y)[at],
                 magnitude(static_cast<const T *>(in.factors)[at * n + i]));
    const bool stores = threadIdx.x % 32 == 0;
    sums.template finish<32>(n, stores && in.z ? static_cast<T *>(in.z) + member : nullptr,
                             stores ? in.statuses + member : nullptr);
}

} // namespace

cudaError_t inverse_statuses_launch(dense_shape shape, const void *a, const void *inverse,
                                    int32_t *statuses, cudaStream_t stream) {
    return for_type(shape.type, [&](auto element) {
        using T = decltype(element);
        inverse_statuses<<<ceil_div(shape.batch, THREADS / 32), THREADS, 0, stream>>>(
            shape, static_cast<const T *>(a), static_cast<const T *>(inverse), statuses);
        return cudaGetLastError();
    });
}

cudaError_t chain_end_launch(dense_shape shape, chain_ending ending, cudaStream_t stream) {
    return for_type(shape.type, [&](auto element) {
        chain_end<decltype(element)>
            <<<ceil_div(shape.batch, THREADS / 32), THREADS, 0, stream>>>(shape, ending);
        return cudaGetLastError();
    });
}

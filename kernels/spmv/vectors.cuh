// How the kernels of y = A x read x and write y, for one vector or a bundle of them.
#pragma once

#include "kernels/scalar.cuh"
#include "kernels/spmv/vectors.h"

// One element of each of K vectors. It adds and shuffles as a number does, so that a kernel written
// for one vector serves for K.
template <class T, int K> struct alignas(K == 1 ? sizeof(T) : 16) Bundle {
    T at[K];

    Bundle() = default;
    __device__ Bundle(T each) {
        for (T &own : at) own = each;
    }
    __device__ void operator+=(Bundle other) {
        for (int k = 0; k < K; k++) at[k] += other.at[k];
    }
    friend __device__ Bundle operator*(T factor, Bundle b) {
        for (T &own : b.at) own *= factor;
        return b;
    }
    friend __device__ Bundle __shfl_xor_sync(unsigned mask, Bundle b, int step) {
        for (T &own : b.at) own = __shfl_xor_sync(mask, own, step);
        return b;
    }
};

// Each aligned run of `lanes` threads gets its sum. The whole warp makes the call.
template <class S> __device__ inline S sum_over(int lanes, S sum) {
    for (int step = lanes / 2; step > 0; step /= 2) sum += __shfl_xor_sync(~0U, sum, step);
    return sum;
}

// Blocks that take the same part of the matrix for different bundles are neighbours in the grid, so
// that all but the first find it in L2.
template <class T, int K> struct Vectors {
    using Real = T;
    using Sum = Bundle<T, K>;
    static constexpr int WIDTH = K, SECTOR_BYTES = 32, MOST_PREFETCHED_BYTES = 8 << 20;

    const T *x;
    T *y;
    unsigned count, bundles, prefetched_sectors;
    bool is_aligned; // every bundle is whole, and starts at a multiple of 16 bytes

    explicit Vectors(const spmv_vectors &v)
        : x(static_cast<const T *>(v.x)), y(static_cast<T *>(v.y)), count(v.count),
          bundles(bundles_of(v.count)),
          is_aligned(v.count % K == 0 &&
                     (reinterpret_cast<uintptr_t>(x) | reinterpret_cast<uintptr_t>(y)) % 16 == 0) {
        const size_t bytes = sizeof(T) * v.x_rows * v.count;
        prefetched_sectors = bytes <= MOST_PREFETCHED_BYTES ? ceil_div(bytes, SECTOR_BYTES) : 0;
    }

    __device__ unsigned part() const { return K == 1 ? blockIdx.x : blockIdx.x / bundles; }
    __device__ unsigned bundle() const { return K == 1 ? 0 : blockIdx.x % bundles; }
    __device__ size_t place(unsigned row) const {
        return K == 1 ? row : static_cast<size_t>(row) * count + bundle() * K;
    }

    // A small product is a chain of waits for memory. This takes x out of that chain, by having it
    // on its way to L2 while the columns are.
    __device__ void prefetch() const {
        const size_t own = static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
        if (own < prefetched_sectors)
            asm volatile("prefetch.global.L2 [%0];" ::"l"(reinterpret_cast<const char *>(x) +
                                                          own * SECTOR_BYTES));
    }

    __device__ Sum operator()(int row) const {
        const T *from = x + place(row);
        Sum read;
        if (K > 1 && is_aligned) {
            for (int c = 0; c < static_cast<int>(sizeof(Sum) / 16); c++)
                reinterpret_cast<int4 *>(read.at)[c] =
                    __ldg(reinterpret_cast<const int4 *>(from) + c);
        } else {
            for (int k = 0; k < K; k++)
                read.at[k] = k == 0 || bundle() * K + k < count ? __ldg(from + k) : 0;
        }
        return read;
    }

    __device__ void write(unsigned row, Sum sum) const {
        T *to = y + place(row);
        if (K > 1 && is_aligned) {
            *reinterpret_cast<Sum *>(to) = sum;
        } else {
            for (int k = 0; k < K; k++)
                if (k == 0 || bundle() * K + k < count) to[k] = sum.at[k];
        }
    }
};

// Calls visit(Vectors), of the type and width that suit.
template <class Visit>
cudaError_t for_vectors(kernel_type type, const spmv_vectors &vectors, Visit visit) {
    return for_real_type(type, [&](auto element) {
        using T = decltype(element);
        return vectors.count == 1 ? visit(Vectors<T, 1>(vectors))
                                  : visit(Vectors<T, BUNDLE_VECTORS>(vectors));
    });
}

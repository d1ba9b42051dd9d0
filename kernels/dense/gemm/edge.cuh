// The last few columns of C, where n is just past what fills the tiles. On the tensor cores they
// would cost as much as a whole group of columns, so they are worked out apart, in FMAs.
#pragma once

#include "kernels/dense/gemm/blocks.cuh"
#include "kernels/lane_sums.cuh"

constexpr int MOST_EDGE_COLUMNS = 2, MOST_EDGE_N = 256;

// The edge of B, in shared memory.
template <class T> struct Edge {
    T columns[MOST_EDGE_COLUMNS][MOST_EDGE_N];

    // The block's first `threads` start copying the columns from `first` on.
    __device__ void copy(const dense_job &job, size_t member_start, int first, int threads) {
        const T *const b = static_cast<const T *>(job.operands[1]) + member_start;
        const int n = job.n;
#pragma unroll 1
        for (int column = first; column < n; column++)
#pragma unroll 1
            for (int k = threadIdx.x; k < n; k += threads)
                copy_async(&columns[column - first][k], b + (k * n + column), true);
    }

    // A warp stores a patch of C's edge, of 1 to ROWS rows. Its lanes share the terms. It follows
    // the tile that took the same rows of A, so it finds them in L2.
    template <int ROWS> __device__ void multiply(const dense_job &job, const Patch &patch) const {
        constexpr int RUNS_AT_ONCE = 4; // of 32 terms, so that their loads are in flight together
        const int n = job.n, lane = opaque(threadIdx.x % 32);
        const size_t top_start = patch.member_start + patch.top * n;
        const T *const a = static_cast<const T *>(job.operands[0]) + top_start;
#pragma unroll 1
        for (int column = 0; column < patch.columns; column++) {
            T sums[ROWS] = {};
#pragma unroll 1
            for (int k = lane; k < n; k += 32 * RUNS_AT_ONCE) {
                T of_a[RUNS_AT_ONCE][ROWS];
#pragma unroll
                for (int i = 0; i < ROWS; i++) {
                    const T *row = a + (min(i, patch.rows - 1) * n + k);
#pragma unroll
                    for (int run = 0; run < RUNS_AT_ONCE; run++)
                        of_a[run][i] = k + 32 * run < n ? row[32 * run] : T{};
                }
#pragma unroll
                for (int run = 0; run < RUNS_AT_ONCE; run++) {
                    const T of_b = k + 32 * run < n ? columns[column][k + 32 * run] : T{};
#pragma unroll
                    for (int i = 0; i < ROWS; i++) add_product(sums[i], of_a[run][i], of_b);
                }
            }
            const T sum = sum_to_each_lane(sums, lane);
            if (lane < patch.rows)
                static_cast<T *>(job.operands[2])[top_start + lane * n + patch.left + column] = sum;
        }
    }
};

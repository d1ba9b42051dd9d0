// A block copies one member's A and B as they lie, in 16 bytes at a time whatever n is. Each of its
// warps then takes a strip of C's columns.
#include "kernels/dense/gemm/whole.h"

#include "kernels/dense/gemm/blocks.cuh"
#include "kernels/occupancy.cuh"

#include <limits.h>

namespace {

template <class T, int DOWN, int ACROSS> struct Strips {
    static constexpr int VECTOR = 16 / sizeof(T), COLUMNS = ACROSS * BLOCK_COLUMNS<T>;
    static constexpr int THREADS = 32 * ceil_div(DOWN * BLOCK_ROWS, COLUMNS);

    // The elements set aside for a matrix: enough to start anywhere in the first 16 bytes.
    __host__ __device__ static int room(int n) { return (n * n / VECTOR + 2) * VECTOR; }

    // Blocks that overhang C read on past the end of A, into B, and past the end of B.
    static size_t shared_bytes(int n) { return (2 * room(n) + BLOCK_ROWS + COLUMNS) * sizeof(T); }

    // Starts the copy, and returns where it goes: as far into 16 bytes as the matrix itself is.
    __device__ static const T *copy(T *to, const T *from, int count) {
        using Vector = Pack<T, VECTOR>;
        const int skew = reinterpret_cast<uintptr_t>(from) / sizeof(T) % VECTOR;
        const int thread = threadIdx.x, head = (VECTOR - skew) % VECTOR;
        to += skew;
#pragma unroll 4
        for (int at = head + thread * VECTOR; at + VECTOR <= count; at += THREADS * VECTOR)
            copy_async(reinterpret_cast<Vector *>(to + at),
                       reinterpret_cast<const Vector *>(from + at), true);
        if constexpr (VECTOR > 1) {
            const int tail = (count - head) & (VECTOR - 1);
            const int at = thread < head ? thread : count - 1 - (thread - head);
            if (thread < head + tail) copy_async(to + at, from + at, true);
        }
        return to;
    }

    // Adds a step. `a` and `b` are the lane's first shares, and `terms` remain from them.
    __device__ static void multiply(BlockSums<T, DOWN, ACROSS> &sums, const T *a, const T *b, int n,
                                    int terms) {
        Fragment<RealOf<T>, 4> columns[ACROSS];
#pragma unroll
        for (int j = 0; j < ACROSS; j++) {
            ColumnShare<T> share;
            share.load(b + j * BLOCK_COLUMNS<T>, n * sizeof(T), terms, INT_MAX);
            columns[j] = share.fragment();
        }
#pragma unroll
        for (int i = 0; i < DOWN; i++) {
            RowShare<T> share{};
#pragma unroll
            for (int w = 0; w < LANE_TERMS<T>; w++)
                if (w < terms) share.at[w] = a[i * BLOCK_ROWS * n + w];
            const auto rows = share.fragment();
#pragma unroll
            for (int j = 0; j < ACROSS; j++) add_products<1>(sums.at[j][i], {columns[j]}, {rows});
        }
    }
};

template <class T, int DOWN, int ACROSS>
__global__ void __launch_bounds__(Strips<T, DOWN, ACROSS>::THREADS)
    whole_products(const __grid_constant__ dense_job job, gemm_tiles) {
    using S = Strips<T, DOWN, ACROSS>;
    extern __shared__ __align__(16) unsigned char shared[];
    T *const matrices = pinned(reinterpret_cast<T *>(shared));
    const int n = job.n;
    const size_t start = size_t{blockIdx.x} * static_cast<unsigned>(n * n);
    const T *a = S::copy(matrices, static_cast<const T *>(job.operands[0]) + start, n * n);
    const T *b =
        S::copy(matrices + S::room(n), static_cast<const T *>(job.operands[1]) + start, n * n);
    commit_copies();
    await_copies<0>();
    __syncthreads();

    const int lane = threadIdx.x % 32, term = first_term<T>(lane);
    const int left = threadIdx.x / 32 * S::COLUMNS;
    a += lane / 4 * n + term, b += term * n + left + lane / 4;
    BlockSums<T, DOWN, ACROSS> sums;
#pragma unroll 1
    for (int k = 0; k < n; k += STEP_TERMS<T>) S::multiply(sums, a + k, b + k * n, n, n - k - term);
    sums.store(job, {start, 0, left, n, n - left});
}

// ACROSS is a warp's share for the n that need DOWN blocks of rows, and LATER those for more.
template <class T, int DOWN, int ACROSS, int... LATER>
cudaError_t plan(dense_shape shape, gemm_launch *launch) {
    using S = Strips<T, DOWN, ACROSS>;
    if (ceil_div(shape.n, BLOCK_ROWS) == DOWN && shape.batch <= INT32_MAX) {
        *launch = {(const void *)whole_products<T, DOWN, ACROSS>,
                   S::THREADS,
                   S::shared_bytes(shape.n),
                   1,
                   {}};
        return reserve_shared_from(80, launch->kernel, launch->shared_bytes);
    }
    if constexpr (sizeof...(LATER) > 0)
        return plan<T, DOWN + 1, LATER...>(shape, launch);
    else
        return cudaErrorInvalidConfiguration;
}

} // namespace

cudaError_t gemm_plan_whole(dense_shape shape, gemm_launch *launch) {
    switch (shape.type) {
    case KERNEL_F32:
        return plan<float, 2, 1, 2, 2, 3, 3, 2, 2, 1>(shape, launch);
    case KERNEL_F64:
        return plan<double, 2, 1, 2, 2, 1, 1>(shape, launch);
    case KERNEL_C64:
        return plan<Complex<float>, 2, 2, 3, 2, 3, 3>(shape, launch);
    default:
        return plan<Complex<double>, 2, 2, 3, 2, 1, 2>(shape, launch);
    }
}

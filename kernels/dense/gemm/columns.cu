// A block copies as many members as give each thread a column, in one coalesced run whatever n is.
// A thread then holds its column of B in registers, and leaves C's in its place.
#include "kernels/dense/gemm/columns.h"

#include "kernels/dense/tiling.cuh"

namespace {

constexpr int THREADS = 128;
constexpr int SIZES_EACH = 4; // a kernel takes this many n, up to MOST

// Past it, the tensor cores are faster.
template <class T> constexpr int LARGEST_N = sizeof(T) == 4 ? 11 : 8;

template <class T, int MOST>
__global__ void __launch_bounds__(THREADS)
    column_products(const __grid_constant__ dense_job job, gemm_tiles) {
    extern __shared__ __align__(16) unsigned char shared[];
    const int n = job.n, thread = threadIdx.x, members = THREADS / static_cast<unsigned>(n);
    const auto for_each_term = [n](auto visit) {
#pragma unroll
        for (int k = 0; k < MOST; k++)
            if (k <= MOST - SIZES_EACH || k < n) visit(k);
    };
    const int64_t first = int64_t{blockIdx.x} * members;
    const int count = min(int64_t{members}, job.batch - first) * n * n;
    const auto own = [&](int operand) {
        return static_cast<T *>(job.operands[operand]) + first * (n * n) + thread;
    };
    T *const a = pinned(reinterpret_cast<T *>(shared)), *const b = a + THREADS * n;

    T held[MOST] = {}, of_a[MOST] = {};
#pragma unroll
    for (int i = 0; i < MOST; i++)
        if (i * THREADS < count - thread)
            of_a[i] = own(0)[i * THREADS], held[i] = own(1)[i * THREADS];
    for_each_term(
        [&](int i) { a[i * THREADS + thread] = of_a[i], b[i * THREADS + thread] = held[i]; });
    __syncthreads();

    if (thread * n < count) {
        const int member = threadIdx.x / n;
        const T *row = a + member * n * n;
        T *column = b + member * n * n + (thread - member * n);
        for_each_term([&](int k) { held[k] = column[k * n]; });
#pragma unroll 2
        for (int i = 0; i < n; i++, row += n, column += n) {
            T sum{};
            for_each_term([&](int k) { add_product(sum, row[k], held[k]); });
            *column = sum;
        }
    }
    __syncthreads();

    for_each_term([&](int i) { held[i] = b[i * THREADS + thread]; });
#pragma unroll
    for (int i = 0; i < MOST; i++)
        if (i * THREADS < count - thread) own(2)[i * THREADS] = held[i];
}

template <class T, int MOST = SIZES_EACH> cudaError_t plan(dense_shape shape, gemm_launch *launch) {
    if constexpr (MOST < LARGEST_N<T>)
        if (shape.n > MOST) return plan<T, MOST + SIZES_EACH>(shape, launch);
    if (shape.n > LARGEST_N<T> || shape.batch > INT32_MAX) return cudaErrorInvalidConfiguration;
    *launch = {(const void *)column_products<T, MOST>,
               THREADS,
               2 * THREADS * shape.n * sizeof(T),
               THREADS / shape.n,
               {}};
    return reserve_shared(launch->kernel, launch->shared_bytes);
}

} // namespace

cudaError_t gemm_plan_columns(dense_shape shape, gemm_launch *launch) {
    return for_type(shape.type,
                    [&](auto element) { return plan<decltype(element)>(shape, launch); });
}

// A warp takes a slice, and has a batch of its steps in flight at once. A small product is short
// enough for its instructions to count, so there is code for each size of batch, with no bounds to
// test.
#include "kernels/spmv/sliced.h"

#include "kernels/spmv/slices.cuh"
#include "kernels/spmv/vectors.cuh"

namespace {

constexpr int THREADS = 256;

// This thread's share of STEPS steps, from its entry `at`.
template <class Index, int STEPS, class V>
__device__ inline void add_batch(const sliced_matrix &a, const V &vectors, unsigned at,
                                 typename V::Sum &sum) {
    using T = typename V::Real;
    const T *values = static_cast<const T *>(a.values) + at;
    const int32_t *wide = a.columns + at;
    int column[STEPS];
    T value[STEPS];
    if constexpr (sizeof(Index) == 4) {
#pragma unroll
        for (int j = 0; j < STEPS; j++) column[j] = __ldg(wide + 32 * j);
#pragma unroll
        for (int j = 0; j < STEPS; j++) value[j] = __ldg(values + 32 * j);
    } else {
        const Index *offsets = static_cast<const Index *>(a.offsets) + at;
        const int32_t *bases = a.bases + at / 32;
        int base[STEPS];
#pragma unroll
        for (int j = 0; j < STEPS; j++)
            base[j] = __ldg(bases + j), column[j] = __ldg(offsets + 32 * j);
#pragma unroll
        for (int j = 0; j < STEPS; j++) value[j] = __ldg(values + 32 * j);
#pragma unroll
        for (int j = 0; j < STEPS; j++) {
            column[j] = column[j] == PADDING<Index> ? -1 : base[j] + column[j];
            if (base[j] == WIDE_STEP) column[j] = __ldg(wide + 32 * j);
        }
    }
    typename V::Sum factor[STEPS];
#pragma unroll
    for (int j = 0; j < STEPS; j++) factor[j] = column[j] >= 0 ? vectors(column[j]) : 0;
#pragma unroll
    for (int j = 0; j < STEPS; j++) sum += value[j] * factor[j];
}

// The same for `steps`, or for MOST if there are more.
template <class Index, int LEAST, int MOST, class V>
__device__ inline void add_steps(unsigned steps, const sliced_matrix &a, const V &vectors,
                                 unsigned at, typename V::Sum &sum) {
    constexpr int MIDDLE = (LEAST + MOST) / 2;
    if constexpr (LEAST == MOST)
        add_batch<Index, MOST>(a, vectors, at, sum);
    else if (steps <= MIDDLE)
        add_steps<Index, LEAST, MIDDLE>(steps, a, vectors, at, sum);
    else
        add_steps<Index, MIDDLE + 1, MOST>(steps, a, vectors, at, sum);
}

template <class Index, class V>
__global__ void __launch_bounds__(THREADS, V::WIDTH == 1 ? 4 : 2)
    multiply_slices(sliced_matrix a, V vectors) {
    constexpr int BATCH = V::WIDTH == 1 ? 8 : 4;
    const unsigned thread = vectors.part() * THREADS + threadIdx.x, shift = __ffs(a.lanes) - 1,
                   place = thread >> shift;
    vectors.prefetch();
    if ((thread & ~31U) >> shift >= a.rows) return;
    const bool writes = (thread & (a.lanes - 1)) == 0 && place < a.rows;
    const unsigned row = a.order && writes ? __ldg(a.order + place) : place;
    const auto [first, end] = entries_of_slice(a, thread / 32);
    typename V::Sum sum = 0;
#pragma unroll 1
    for (unsigned at = first; at < end; at += 32 * BATCH)
        add_steps<Index, 1, BATCH>((end - at) / 32, a, vectors, at + thread % 32, sum);
    sum = sum_over(a.lanes, sum);
    if (writes) vectors.write(row, sum);
}

} // namespace

cudaError_t spmv_sliced_launch(sliced_matrix a, spmv_vectors vectors, cudaStream_t stream) {
    return for_vectors(a.type, vectors, [&](auto v) {
        return for_index(a, [&](auto index) {
            const int64_t parts = ceil_div(slice_count(&a), THREADS / 32);
            multiply_slices<decltype(index)><<<parts * v.bundles, THREADS, 0, stream>>>(a, v);
            return cudaGetLastError();
        });
    });
}

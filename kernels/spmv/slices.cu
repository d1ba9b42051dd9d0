#include "kernels/spmv/slices.cuh"

#include "kernels/each.cuh"
#include "kernels/warp.cuh"

namespace {

// The whole warp makes the call, for the 32 entries of one step.
template <class Index>
__device__ void write_narrow(const sliced_matrix &to, unsigned at, int column) {
    // As unsigned numbers, padding is above every column.
    const unsigned least = ~max_over_lanes<32>(~static_cast<unsigned>(column)),
                   offset = column < 0 ? 0 : column - least;
    const bool fits = max_over_lanes<32>(offset) < PADDING<Index>;
    static_cast<Index *>(to.offsets)[at] = column < 0 ? PADDING<Index> : offset;
    if (!fits) to.columns[at] = column;
    if (at % 32 == 0) to.bases[at / 32] = fits ? max(static_cast<int>(least), 0) : WIDE_STEP;
}

// The first entry and the end, in CSR, of the row that goes there. Past the last there are none.
__device__ inline uint2 entries_in_place(const kernel_csr &from, const sliced_matrix &to,
                                         int64_t place) {
    if (place >= from.rows) return make_uint2(0, 0);
    const int32_t *starts = from.row_starts + (to.order ? __ldg(to.order + place) : place);
    return make_uint2(__ldg(starts), __ldg(starts + 1));
}

// A thread for each slot.
template <class T, class Index>
cudaError_t fill(T, Index, kernel_csr from, sliced_matrix to, cudaStream_t stream) {
    const int slots = to.height * to.lanes;
    return launch_each(slice_count(&to) * slots, stream, [=] __device__(int64_t thread) {
        const int64_t place = thread >> (__ffs(to.lanes) - 1);
        const uint2 slice = entries_of_slice(to, thread >> (__ffs(slots) - 1));
        const uint2 row = entries_in_place(from, to, place);
        const unsigned end = row.y;
        unsigned source = row.x + (thread & (to.lanes - 1));
        for (unsigned at = slice.x + (thread & (slots - 1)); at < slice.y;
             at += slots, source += to.lanes) {
            const int column = source < end ? from.columns[source] : -1;
            static_cast<T *>(to.values)[at] = source < end ? values_of<T>(from)[source] : 0;
            if constexpr (sizeof(Index) == 4)
                to.columns[at] = column;
            else
                write_narrow<Index>(to, at, column);
        }
    });
}

} // namespace

cudaError_t sliced_count_launch(kernel_csr from, sliced_matrix to, int32_t *largest,
                                cudaStream_t stream) {
    const int64_t slices = slice_count(&to);
    return launch_each(ceil_div(slices, 32) * 32, stream, [=] __device__(int64_t slice) {
        unsigned longest = 0;
#pragma unroll 8
        for (int i = 0; i < to.height; i++) {
            const uint2 row = entries_in_place(from, to, slice * to.height + i);
            longest = max(longest, row.y - row.x);
        }
        const int32_t entries =
            min(ceil_div(longest, to.lanes) * to.lanes * to.height, int64_t{INT32_MAX});
        if (slice < slices) to.starts[slice] = entries;
        const int32_t most = max_over_lanes<32>(entries);
        if (slice % 32 == 0) atomicMax(largest, most);
    });
}

cudaError_t sliced_fill_launch(kernel_csr from, sliced_matrix to, cudaStream_t stream) {
    return for_real_type(from.type, [&](auto element) {
        return for_index(to, [&](auto index) { return fill(element, index, from, to, stream); });
    });
}

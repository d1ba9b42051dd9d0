// What the kernels that write and read a sliced_matrix share.
#pragma once

#include "kernels/spmv/slices.h"

template <class Index> constexpr Index PADDING = static_cast<Index>(-1);

// The first entry of a slice, and the first of the next.
__device__ inline uint2 entries_of_slice(const sliced_matrix &a, unsigned slice) {
    if (a.stride) return make_uint2(slice * a.stride, (slice + 1) * a.stride);
    return make_uint2(__ldg(a.starts + slice), __ldg(a.starts + slice + 1));
}

// Calls visit(Index{}) for the type of the matrix's offsets, or with int32_t if it has none.
template <class Visit> cudaError_t for_index(const sliced_matrix &a, Visit visit) {
    if (a.index_bits == 8) return visit(uint8_t{});
    return a.index_bits == 16 ? visit(uint16_t{}) : visit(int32_t{});
}

// The product of a sparse matrix's rows with a vector, in either storage format.
#pragma once

#include "kernels/scalar.cuh"
#include "kernels/sparse/rows.h"

// The stored entries of a row that fall to this thread. One of padding has the column -1.
struct RowEntries {
    unsigned first, end, stride;
};

__device__ inline RowEntries entries_of_row(const sparse_rows &a, unsigned row) {
    const int32_t *starts = a.entries.row_starts + (a.sliced ? row / SLICE_ROWS : row);
    const unsigned stride = a.sliced ? SLICE_ROWS : a.lanes, end = starts[1];
    return {starts[0] + ((a.sliced ? row : threadIdx.x) & (stride - 1)), end, stride};
}

// The row's sum of value * element(column), in type S. The `lanes` threads that share the row all
// get it. The whole warp makes the call, and threads with no row pass `inside` false. A thread has
// BATCH loads in flight at once.
template <class T, class S, int BATCH, class Element>
__device__ inline S row_product(const sparse_rows &a, unsigned row, bool inside, Element element) {
    const T *values = static_cast<const T *>(a.entries.values);
    S sum = 0;
    if (inside) {
        const auto [first, end, stride] = entries_of_row(a, row);
        for (unsigned i = first; i < end; i += BATCH * stride) {
            int column[BATCH];
            T value[BATCH];
#pragma unroll
            for (int j = 0; j < BATCH; j++) {
                const bool has = i + j * stride < end;
                column[j] = has ? a.entries.columns[i + j * stride] : -1;
                value[j] = has ? values[i + j * stride] : 0;
            }
            S factor[BATCH];
#pragma unroll
            for (int j = 0; j < BATCH; j++) factor[j] = column[j] >= 0 ? element(column[j]) : 0;
#pragma unroll
            for (int j = 0; j < BATCH; j++) sum += value[j] * factor[j];
        }
    }
    for (int step = a.lanes / 2; step > 0; step /= 2) sum += __shfl_xor_sync(~0U, sum, step);
    return sum;
}

// Rows first, first + 1, ... are dealt to a block's threads, `stride` rows apart, up to `end`.
struct RowRange {
    unsigned first, end, stride;
};

// All of a matrix's rows, over the whole grid.
__device__ inline RowRange rows_of_grid(int rows, int lanes) {
    const unsigned at_once = blockDim.x >> (__ffs(lanes) - 1);
    return {blockIdx.x * at_once, static_cast<unsigned>(rows), gridDim.x * at_once};
}

// Calls visit(row, product) in one thread for each row of the range.
template <class T, class S, class Element, class Visit>
__device__ inline void for_products(const sparse_rows &a, RowRange range, Element element,
                                    Visit visit) {
    const unsigned offset = threadIdx.x >> (__ffs(a.lanes) - 1);
    for (unsigned first = range.first; first < range.end; first += range.stride) {
        const unsigned row = first + offset;
        const S product = row_product<T, S, 4>(a, row, row < range.end, element);
        if (row < range.end && (threadIdx.x & (a.lanes - 1)) == 0) visit(row, product);
    }
}

template <class T, class Element, class Visit>
__global__ void each_product(sparse_rows a, Element element, Visit visit) {
    for_products<T, T>(a, rows_of_grid(a.entries.rows, a.lanes), element, visit);
}

// The same, as a kernel of its own.
template <class T, class Element, class Visit>
cudaError_t launch_products(const sparse_rows &a, cudaStream_t stream, Element element,
                            Visit visit) {
    each_product<T>
        <<<ceil_div(static_cast<int64_t>(a.entries.rows) * a.lanes, 256), 256, 0, stream>>>(
            a, element, visit);
    return cudaGetLastError();
}

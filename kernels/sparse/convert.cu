#include "kernels/sparse/convert.h"

#include "kernels/each.cuh"
#include "kernels/sparse/rows.h"
#include "kernels/warp.cuh"

namespace {

// A warp for each row. Without FILL it only counts.
template <bool FILL, class T>
cudaError_t compress(const T *dense, kernel_csr to, cudaStream_t stream) {
    return launch_each(int64_t{32} * to.rows, stream, [=] __device__(int64_t thread) {
        constexpr int BATCH = 4;
        const int row = thread / 32, lane = thread % 32;
        int at = FILL ? to.row_starts[row] : 0;
        for (int first = 0; first < to.rows; first += 32 * BATCH) {
            T value[BATCH];
#pragma unroll
            for (int j = 0; j < BATCH; j++) {
                const int column = first + 32 * j + lane;
                value[j] =
                    column < to.rows ? dense[static_cast<int64_t>(row) * to.rows + column] : 0;
            }
#pragma unroll
            for (int j = 0; j < BATCH; j++) {
                const unsigned found = __ballot_sync(~0U, value[j] != 0);
                if (FILL && value[j] != 0) {
                    const int place = at + __popc(found & ((1U << lane) - 1));
                    writable(to.columns)[place] = first + 32 * j + lane;
                    values_of<T>(to)[place] = value[j];
                }
                at += __popc(found);
            }
        }
        if (!FILL && lane == 0) writable(to.row_starts)[row] = at;
    });
}

template <class From, class To>
cudaError_t scatter(From, kernel_csr from, bool by_columns, To *dense, cudaStream_t stream) {
    constexpr int LANES = 8;
    const int64_t n = from.rows;
    KERNEL_TRY(cudaMemsetAsync(dense, 0, n * n * sizeof(To), stream));
    return launch_each(LANES * n, stream, [=] __device__(int64_t thread) {
        const int64_t row = thread / LANES;
        for (int64_t i = from.row_starts[row] + thread % LANES; i < from.row_starts[row + 1];
             i += LANES)
            dense[by_columns ? from.columns[i] * n + row : row * n + from.columns[i]] =
                values_of<From>(from)[i];
    });
}

template <class T> cudaError_t fill_slices(T, kernel_csr from, kernel_csr to, cudaStream_t stream) {
    return launch_each(
        ceil_div(from.rows, SLICE_ROWS) * SLICE_ROWS, stream, [=] __device__(int64_t row) {
            const int32_t *slice = to.row_starts + row / SLICE_ROWS;
            const int end = row < from.rows ? from.row_starts[row + 1] : 0;
            int source = row < from.rows ? from.row_starts[row] : 0;
            for (int64_t i = slice[0] + row % SLICE_ROWS; i < slice[1]; i += SLICE_ROWS, source++) {
                writable(to.columns)[i] = source < end ? from.columns[source] : -1;
                values_of<T>(to)[i] = source < end ? values_of<T>(from)[source] : 0;
            }
        });
}

} // namespace

cudaError_t dense_count_launch(const void *dense, kernel_csr to, cudaStream_t stream) {
    return for_real_type(to.type, [&](auto element) {
        return compress<false>(static_cast<const decltype(element) *>(dense), to, stream);
    });
}

cudaError_t dense_to_csr_launch(const void *dense, kernel_csr to, cudaStream_t stream) {
    return for_real_type(to.type, [&](auto element) {
        return compress<true>(static_cast<const decltype(element) *>(dense), to, stream);
    });
}

cudaError_t csr_to_dense_launch(kernel_csr from, kernel_type type, bool by_columns, void *dense,
                                cudaStream_t stream) {
    return for_real_type(from.type, [&](auto source) {
        return for_real_type(type, [&](auto element) {
            return scatter(source, from, by_columns, static_cast<decltype(element) *>(dense),
                           stream);
        });
    });
}

cudaError_t slices_count_launch(kernel_csr from, kernel_csr to, cudaStream_t stream) {
    return launch_each(
        ceil_div(from.rows, SLICE_ROWS) * SLICE_ROWS, stream, [=] __device__(int64_t row) {
            const unsigned longest = max_over_lanes<SLICE_ROWS>(
                row < from.rows ? from.row_starts[row + 1] - from.row_starts[row] : 0);
            if (row % SLICE_ROWS == 0)
                writable(to.row_starts)[row / SLICE_ROWS] =
                    min(longest, INT32_MAX / SLICE_ROWS) * SLICE_ROWS;
        });
}

cudaError_t csr_to_slices_launch(kernel_csr from, kernel_csr to, cudaStream_t stream) {
    return for_real_type(from.type,
                         [&](auto element) { return fill_slices(element, from, to, stream); });
}

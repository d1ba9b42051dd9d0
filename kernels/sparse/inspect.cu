#include "kernels/sparse/inspect.h"

#include "kernels/grid_sum.cuh"
#include "kernels/sparse/entry.cuh"
#include "kernels/sparse/rows.cuh"

#include <algorithm>

namespace {

constexpr int THREADS = 256, MOST_BLOCKS = 2048;

__device__ inline void add_over_lanes(double &value, int lanes) {
    for (int step = lanes / 2; step > 0; step /= 2) value += __shfl_xor_sync(~0U, value, step);
}

// The last block to finish hands over the facts of all.
__device__ inline void gather(const csr_facts &own, inspection_workspace *workspace,
                              csr_facts *out) {
    __shared__ csr_facts of_warp[THREADS / 32];
#pragma unroll
    for (int fact = 0; fact < CSR_FACTS; fact++) {
        const double largest =
            over_lanes<32>(own.of[fact], [](double a, double b) { return fmax(a, b); });
        if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32].of[fact] = largest;
    }
    __syncthreads();
    const unsigned fact = threadIdx.x;
    if (fact < CSR_FACTS) {
        double largest = 0;
        for (const csr_facts &facts : of_warp) largest = fmax(largest, facts.of[fact]);
        raise_to(&workspace->facts.of[fact], largest);
    }
    if (!is_last_block(&workspace->arrived, gridDim.x) || fact >= CSR_FACTS) return;
    out->of[fact] = __ldcg(&workspace->facts.of[fact]);
    workspace->facts.of[fact] = 0;
}

template <class T>
__global__ void __launch_bounds__(THREADS)
    inspect(const __grid_constant__ sparse_rows matrix, T *inverse_diagonal, double *row_sizes,
            inspection_workspace *workspace, csr_facts *out) {
    const kernel_csr &a = matrix.entries;
    const RowRange range = rows_of_grid(a.rows, matrix.lanes);
    csr_facts facts{};
    for (unsigned first = range.first; first < range.end; first += range.stride) {
        const unsigned row = first + threadIdx.x / matrix.lanes;
        const RowEntries own = row < range.end ? entries_of_row(matrix, row) : RowEntries{};
        row_totals totals{};
        for (unsigned i = own.first; i < own.end; i += own.stride) {
            const int column = a.columns[i];
            const T value = values_of<T>(a)[i],
                    mirror = column == static_cast<int>(row) ? value : entry_at<T>(a, column, row);
            facts_add_entry(&a, row, column, value, mirror, &totals, &facts);
        }
        add_over_lanes(totals.sum, matrix.lanes);
        add_over_lanes(totals.size, matrix.lanes);
        add_over_lanes(totals.diagonal, matrix.lanes);
        add_over_lanes(totals.coupling, matrix.lanes);
        add_over_lanes(totals.curved_coupling, matrix.lanes);
        if (row >= range.end || threadIdx.x % matrix.lanes != 0) continue;
        row_sizes[row] = facts_add_row(&a, row, &totals, &facts);
        if (inverse_diagonal) inverse_diagonal[row] = 1 / totals.diagonal;
    }
    gather(facts, workspace, out);
}

} // namespace

cudaError_t csr_inspect_launch(sparse_rows a, void *inverse_diagonal, double *row_sizes,
                               inspection_workspace *workspace, csr_facts *out,
                               cudaStream_t stream) {
    const int blocks = std::min<int64_t>(
        ceil_div(static_cast<int64_t>(a.entries.rows) * a.lanes, THREADS), MOST_BLOCKS);
    return for_real_type(a.entries.type, [&](auto element) {
        inspect<<<blocks, THREADS, 0, stream>>>(
            a, static_cast<decltype(element) *>(inverse_diagonal), row_sizes, workspace, out);
        return cudaGetLastError();
    });
}

#include "kernels/exponential/growth.h"

#include "kernels/each.cuh"
#include "kernels/grid_sum.cuh"

namespace {

int64_t whole_warps(int64_t threads) { return ceil_div(threads, 32) * 32; }

// One block sums the diagonal, in a fixed order, so that the shift is the same in every run.
__global__ void add_up(const double *parts, int count, double *total) {
    double sum = 0;
    for (int i = threadIdx.x; i < count; i += blockDim.x) sum += parts[i];
    sum = sum_over_block({sum, 0}).x;
    if (threadIdx.x == 0) *total = sum;
}

template <class T>
cudaError_t inspect(T, kernel_csr a, double *parts, sparse_growth *out, cudaStream_t stream) {
    KERNEL_TRY(launch_each(whole_warps(a.rows), stream, [=] __device__(int64_t row) {
        double diagonal = 0;
        for (int i = row < a.rows ? a.row_starts[row] : 0;
             row < a.rows && i < a.row_starts[row + 1]; i++) {
            const T value = values_of<T>(a)[i];
            if (a.columns[i] == row) diagonal = value;
            if (!isfinite(value))
                atomicMax(reinterpret_cast<unsigned long long *>(&out->fault),
                          ~(row * a.rows + a.columns[i]));
        }
        diagonal = sum_over_lanes<32>(diagonal);
        if (row % 32 == 0) parts[row / 32] = diagonal;
    }));
    add_up<<<1, 1024, 0, stream>>>(parts, ceil_div(a.rows, 32), &out->trace);
    return cudaGetLastError();
}

} // namespace

cudaError_t growth_launch(kernel_csr a, double *scratch, sparse_growth *out, cudaStream_t stream) {
    KERNEL_TRY(cudaMemsetAsync(out, 0, sizeof *out, stream));
    KERNEL_TRY(for_real_type(
        a.type, [&](auto element) { return inspect(element, a, scratch, out, stream); }));
    const double *from = nullptr;
    for (int power = 0; power < GROWTH_POWERS; power++) {
        double *to = scratch + power % 2 * 2 * static_cast<int64_t>(a.rows);
        KERNEL_TRY(launch_each(whole_warps(a.rows), stream, [=] __device__(int64_t row) {
            const auto largest = [](double x, double y) { return larger(x, y); };
            if (row < a.rows) growth_of_row(a, row, growth_shift(out->trace, a.rows), from, to);
            const double norm = over_lanes<32>(row < a.rows ? to[2 * row] : 0, largest),
                         paths = over_lanes<32>(row < a.rows ? to[2 * row + 1] : 0, largest);
            if (row % 32 != 0) return;
            raise_to(&out->norms[power], norm);
            raise_to(&out->paths[power], paths);
        }));
        from = to;
    }
    return cudaSuccess;
}

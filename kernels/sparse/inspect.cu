#include "kernels/sparse/inspect.h"

#include "kernels/sparse/entry.cuh"

namespace {

constexpr int LANES = 8, THREADS = 256;

template <class T>
__global__ void inspect(kernel_csr a, bool test_symmetry, T *inverse_diagonal, csr_faults *faults) {
    constexpr T SLACK = SYMMETRY_ROUNDOFFS * ROUNDOFF<T>;
    const int64_t row = (static_cast<int64_t>(blockIdx.x) * THREADS + threadIdx.x) / LANES;
    const int lane = threadIdx.x % LANES;
    if (row >= a.rows) return;
    if (inverse_diagonal && lane == 0) {
        const T inverse = inverse_diagonal[row] = 1 / entry_at<T>(a, row, row);
        if (!isfinite(inverse)) atomicMin(&faults->zero_diagonal_row, row);
    }
    if (!test_symmetry) return;
    for (int64_t i = static_cast<int64_t>(a.row_starts[row]) + lane; i < a.row_starts[row + 1];
         i += LANES) {
        const T value = static_cast<const T *>(a.values)[i];
        if (!(fabs(value - entry_at<T>(a, a.columns[i], row)) <= SLACK * fabs(value))) {
            atomicMin(&faults->asymmetric_row, row);
            return;
        }
    }
}

} // namespace

cudaError_t csr_inspect_launch(kernel_csr a, bool test_symmetry, void *inverse_diagonal,
                               csr_faults *faults, cudaStream_t stream) {
    KERNEL_TRY(cudaMemsetAsync(faults, 0xFF, sizeof *faults, stream));
    return for_real_type(a.type, [&](auto element) {
        inspect<<<ceil_div(a.rows, THREADS / LANES), THREADS, 0, stream>>>(
            a, test_symmetry, static_cast<decltype(element) *>(inverse_diagonal), faults);
        return cudaGetLastError();
    });
}

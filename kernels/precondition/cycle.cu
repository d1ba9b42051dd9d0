#include "kernels/precondition/cycle.h"

#include "kernels/sparse/rows.cuh"
#include "kernels/sparse/vectors.h"

namespace {

constexpr int N = COARSEST_ROWS, THREADS = 1024;

// Gauss-Jordan with no pivoting, which suits the matrices that multigrid does.
template <class T>
__global__ void __launch_bounds__(THREADS) invert_coarsest(kernel_csr a, kernel_csr out) {
    __shared__ double m[N][N], pivot_row[N], pivot_column[N], least[N];
    const int n = a.rows, t = threadIdx.x;
    for (int i = t; i < N * N; i += THREADS) m[i / N][i % N] = 0;
    __syncthreads();
    if (t < n) {
        for (int i = a.row_starts[t]; i < a.row_starts[t + 1]; i++)
            m[t][a.columns[i]] = values_of<T>(a)[i];
        least[t] = 256 * ROUNDOFF<T> * fabs(m[t][t]);
    }
    for (int k = 0; k < n; k++) {
        __syncthreads();
        if (t < n) {
            const double inverse = fabs(m[k][k]) > least[k] ? 1 / m[k][k] : 0;
            pivot_row[t] = (t == k ? 1 : m[k][t]) * inverse;
            pivot_column[t] = m[t][k];
        }
        __syncthreads();
        for (int i = t / N, j = t % N; i < n && j < n; i += THREADS / N)
            m[i][j] =
                i == k ? pivot_row[j] : (j == k ? 0 : m[i][j]) - pivot_column[i] * pivot_row[j];
    }
    __syncthreads();
    for (int i = t; i < n * n; i += THREADS) {
        writable(out.columns)[i] = i % n;
        values_of<T>(out)[i] = m[i / n][i % n];
    }
    if (t <= n) writable(out.row_starts)[t] = t * n;
}

// The first sweep starts from zero, so its result, weights * b, is never stored.
template <class T>
cudaError_t descend(const multigrid &grids, int depth, const T *b, T *x, cudaStream_t stream) {
    const multigrid_level &level = grids.levels[depth];
    const bool is_last = depth == grids.count - 1;
    if (is_last && grids.inverse.entries.rows) return multiply_launch(grids.inverse, b, x, stream);
    const T *weights = static_cast<const T *>(level.weights);
    T *work = static_cast<T *>(level.work);
    const auto swept = [=] __device__(int i) { return weights[i] * b[i]; };
    if (is_last)
        return launch_products<T>(level.a, stream, swept, [=] __device__(unsigned row, T product) {
            x[row] = weights[row] * (2 * b[row] - product);
        });

    T *coarse_b = static_cast<T *>(grids.levels[depth + 1].b),
      *coarse_x = static_cast<T *>(grids.levels[depth + 1].x);
    KERNEL_TRY(launch_products<T>(level.a, stream, swept, [=] __device__(unsigned row, T product) {
        work[row] = b[row] - product;
    }));
    KERNEL_TRY(multiply_launch(level.down, work, coarse_b, stream));
    KERNEL_TRY(descend<T>(grids, depth + 1, coarse_b, coarse_x, stream));
    KERNEL_TRY(launch_products<T>(
        level.up, stream, [=] __device__(int i) { return coarse_x[i]; },
        [=] __device__(unsigned row, T product) { work[row] = weights[row] * b[row] + product; }));
    return launch_products<T>(
        level.a, stream, [=] __device__(int i) { return work[i]; },
        [=] __device__(unsigned row, T product) {
            x[row] = work[row] + weights[row] * (b[row] - product);
        });
}

} // namespace

cudaError_t coarsest_inverse_launch(kernel_csr a, kernel_csr inverse, cudaStream_t stream) {
    return for_real_type(a.type, [&](auto element) {
        invert_coarsest<decltype(element)><<<1, THREADS, 0, stream>>>(a, inverse);
        return cudaGetLastError();
    });
}

cudaError_t cycle_launch(const multigrid *grids, const void *b, void *x, cudaStream_t stream) {
    return for_real_type(grids->levels[0].a.entries.type, [&](auto element) {
        using T = decltype(element);
        return descend(*grids, 0, static_cast<const T *>(b), static_cast<T *>(x), stream);
    });
}

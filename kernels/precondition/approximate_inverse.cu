// A thread for each row, which solves its small system in FP64.
#include "kernels/precondition/approximate_inverse.h"

#include "kernels/each.cuh"
#include "kernels/sparse/entry.cuh"

namespace {

constexpr int LONGEST = 12;

__device__ inline bool is_offered(int column, int row, bool factored) {
    return factored ? column < row : column != row;
}

// The diagonal comes last.
template <class T>
__device__ int choose_pattern(const kernel_csr &a, int row, bool factored,
                              int (&columns)[LONGEST]) {
    T sizes[LONGEST];
    int count = 0;
    for (int i = a.row_starts[row]; i < a.row_starts[row + 1]; i++) {
        if (!is_offered(a.columns[i], row, factored)) continue;
        const T size = fabs(values_of<T>(a)[i]);
        int place = count;
        for (; place > 0 && sizes[place - 1] < size; place--)
            sizes[place] = sizes[place - 1], columns[place] = columns[place - 1];
        sizes[place] = size, columns[place] = a.columns[i];
        count = min(count + 1, LONGEST - 1);
    }
    columns[count] = row;
    return count + 1;
}

// Gaussian elimination with partial pivoting. Column n is the right-hand side, and then the answer.
__device__ inline void solve_small(int n, double (&m)[LONGEST][LONGEST + 1]) {
    for (int k = 0; k < n; k++) {
        int pivot = k;
        for (int i = k + 1; i < n; i++)
            if (fabs(m[i][k]) > fabs(m[pivot][k])) pivot = i;
        const double inverse = 1 / m[pivot][k];
        for (int j = k; j <= n; j++) {
            const double value = m[pivot][j] * inverse;
            m[pivot][j] = m[k][j];
            m[k][j] = value;
        }
        for (int i = 0; i < n; i++)
            for (int j = n; j >= k && i != k; j--) m[i][j] -= m[i][k] * m[k][j];
    }
}

template <class T>
cudaError_t fill(T, kernel_csr a, bool factored, kernel_csr g, cudaStream_t stream) {
    return launch_each(a.rows, stream, [=] __device__(int64_t row) {
        int columns[LONGEST];
        double m[LONGEST][LONGEST + 1];
        const int n = choose_pattern<T>(a, row, factored, columns);
        for (int i = 0; i < n; i++) {
            for (int j = 0; j < n; j++) m[i][j] = entry_at<T>(a, columns[j], columns[i]);
            m[i][n] = i == n - 1;
        }
        const double diagonal = m[n - 1][n - 1];
        solve_small(n, m);
        bool is_usable = m[n - 1][n] != 0;
        for (int i = 0; i < n; i++) is_usable &= isfinite(m[i][n]);
        // A row whose system is singular falls back to Jacobi.
        for (int i = 0; i < n && !is_usable; i++) m[i][n] = i == n - 1 ? 1 / diagonal : 0;
        const double scale = factored ? rsqrt(fabs(m[n - 1][n])) : 1;
        for (int i = 0; i < n; i++) {
            writable(g.columns)[g.row_starts[row] + i] = columns[i];
            values_of<T>(g)[g.row_starts[row] + i] = scale * m[i][n];
        }
    });
}

} // namespace

cudaError_t approximate_inverse_count_launch(kernel_csr a, bool factored, kernel_csr g,
                                             cudaStream_t stream) {
    return launch_each(a.rows, stream, [=] __device__(int64_t row) {
        int count = 1;
        for (int i = a.row_starts[row]; i < a.row_starts[row + 1] && count < LONGEST; i++)
            count += is_offered(a.columns[i], row, factored);
        writable(g.row_starts)[row] = count;
    });
}

cudaError_t approximate_inverse_fill_launch(kernel_csr a, bool factored, kernel_csr g,
                                            cudaStream_t stream) {
    return for_real_type(a.type,
                         [&](auto element) { return fill(element, a, factored, g, stream); });
}

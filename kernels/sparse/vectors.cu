#include "kernels/sparse/vectors.h"

#include "kernels/each.cuh"
#include "kernels/sparse/rows.cuh"

namespace {

template <class T>
cudaError_t multiply(const sparse_rows &a, const T *x, T *y, cudaStream_t stream) {
    return launch_products<T>(
        a, stream, [=] __device__(int column) { return x[column]; },
        [=] __device__(unsigned row, T product) { y[row] = product; });
}

template <class From, class To>
cudaError_t convert(int64_t count, const From *x, const double *largest, To *y,
                    cudaStream_t stream) {
    return launch_each(count, stream, [=] __device__(int64_t i) {
        y[i] = x[i] * (largest ? scale_of(fmax(*largest, 1e-300)) : 1);
    });
}

} // namespace

cudaError_t multiply_launch(sparse_rows a, const void *x, void *y, cudaStream_t stream) {
    return for_real_type(a.entries.type, [&](auto element) {
        using T = decltype(element);
        return multiply(a, static_cast<const T *>(x), static_cast<T *>(y), stream);
    });
}

cudaError_t largest_launch(int64_t count, const double *x, double *largest, cudaStream_t stream) {
    constexpr int EACH = 32;
    const int64_t threads = ceil_div(count, EACH);
    KERNEL_TRY(cudaMemsetAsync(largest, 0, sizeof *largest, stream));
    return launch_each(threads, stream, [=] __device__(int64_t first) {
        double found = 0;
#pragma unroll 8
        for (int64_t i = first; i < count; i += threads) found = larger(found, fabs(x[i]));
        raise_to(largest, found);
    });
}

cudaError_t narrow_launch(int64_t count, const double *x, const double *largest, float *y,
                          cudaStream_t stream) {
    return convert(count, x, largest, y, stream);
}

cudaError_t widen_launch(int64_t count, const float *x, const double *largest, double *y,
                         cudaStream_t stream) {
    return convert(count, x, largest, y, stream);
}

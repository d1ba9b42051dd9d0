#include "kernels/krylov/probe.h"

#include "kernels/each.cuh"

template <class T>
static cudaError_t fill(int64_t first, int64_t rows, const double *row_sizes, double factor, T *b,
                        cudaStream_t stream) {
    return launch_each(rows, stream, [=] __device__(int64_t row) {
        b[row] = probe_noise(first + row) * (row_sizes[row] * factor);
    });
}

cudaError_t probe_launch(kernel_type type, int64_t first, int64_t rows, const double *row_sizes,
                         double factor, void *b, cudaStream_t stream) {
    return for_real_type(type, [&](auto element) {
        return fill(first, rows, row_sizes, factor, static_cast<decltype(element) *>(b), stream);
    });
}

#include "kernels/tridiagonal/bands.h"

#include "kernels/each.cuh"

template <class T> static cudaError_t extract(T, kernel_csr a, bands out, cudaStream_t stream) {
    return launch_each(a.rows, stream, [=] __device__(int64_t row) {
        T lower = 0, diagonal = 0, upper = 0;
        for (int i = a.row_starts[row]; i < a.row_starts[row + 1]; i++) {
            const int offset = a.columns[i] - row;
            const T value = values_of<T>(a)[i];
            if (offset == -1) lower = value;
            if (offset == 0) diagonal = value;
            if (offset == 1) upper = value;
        }
        static_cast<T *>(out.lower)[row] = lower;
        static_cast<T *>(out.diagonal)[row] = diagonal;
        static_cast<T *>(out.upper)[row] = upper;
    });
}

cudaError_t bands_launch(kernel_csr a, bands out, cudaStream_t stream) {
    return for_real_type(a.type, [&](auto element) { return extract(element, a, out, stream); });
}

#include "kernels/dense/diagonal.h"

#include "kernels/each.cuh"

// Element i of the batch is in row `down` of the large matrix, and in column `within` of its own
// block.
struct Place {
    int64_t down, within;
    __device__ Place(int64_t i, int n) : down(i / (n * n) * n + i % n), within(i / n % n) {}
};

template <class T>
static cudaError_t spread(T, dense_shape shape, const void *members, void *large, void *identities,
                          cudaStream_t stream) {
    const int64_t n = shape.n, order = shape.batch * n;
    KERNEL_TRY(cudaMemsetAsync(large, 0, order * order * sizeof(T), stream));
    return launch_each(order * n, stream, [=] __device__(int64_t i) {
        const Place at(i, n);
        static_cast<T *>(large)[(at.down / n * n + at.within) * order + at.down] =
            static_cast<const T *>(members)[i];
        static_cast<T *>(identities)[at.within * order + at.down] =
            at.down % n == at.within ? T{1} : T{};
    });
}

template <class T>
static cudaError_t isolate(T, dense_shape shape, void *large, int32_t *info, cudaStream_t stream) {
    const int64_t n = shape.n, order = shape.batch * n;
    return launch_each(shape.batch, stream, [=] __device__(int64_t member) {
        info[member] = 0;
        for (int64_t row = member * n; row < (member + 1) * n; row++) {
            T &pivot = static_cast<T *>(large)[row * (order + 1)];
            if (isfinite(magnitude(reciprocal(pivot)))) continue;
            pivot = T{1};
            info[member] = 1;
        }
    });
}

template <class T>
static cudaError_t collect(T, dense_shape shape, const void *identities, void *members,
                           cudaStream_t stream) {
    const int64_t n = shape.n, order = shape.batch * n;
    return launch_each(order * n, stream, [=] __device__(int64_t i) {
        const Place at(i, n);
        static_cast<T *>(members)[i] =
            static_cast<const T *>(identities)[at.within * order + at.down];
    });
}

cudaError_t diagonal_spread_launch(dense_shape shape, const void *members, void *large,
                                   void *identities, cudaStream_t stream) {
    return for_type(shape.type, [&](auto element) {
        return spread(element, shape, members, large, identities, stream);
    });
}

cudaError_t diagonal_isolate_launch(dense_shape shape, void *large, int32_t *info,
                                    cudaStream_t stream) {
    return for_type(shape.type,
                    [&](auto element) { return isolate(element, shape, large, info, stream); });
}

cudaError_t diagonal_collect_launch(dense_shape shape, const void *identities, void *members,
                                    cudaStream_t stream) {
    return for_type(shape.type, [&](auto element) {
        return collect(element, shape, identities, members, stream);
    });
}

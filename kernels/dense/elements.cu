#include "kernels/dense/elements.h"

#include "kernels/each.cuh"

template <class T>
static cudaError_t identities(T, dense_shape shape, void *out, cudaStream_t stream) {
    const int n = shape.n;
    KERNEL_TRY(cudaMemsetAsync(out, 0, shape.batch * n * n * sizeof(T), stream));
    return launch_each(shape.batch * n, stream, [=] __device__(int64_t row) {
        static_cast<T *>(out)[row * n + row % n] = T{1};
    });
}

template <class T>
static cudaError_t conjugates(T, int64_t count, const void *in, void *out, cudaStream_t stream) {
    return launch_each(count, stream, [=] __device__(int64_t i) {
        static_cast<T *>(out)[i] = conjugate(static_cast<const T *>(in)[i]);
    });
}

cudaError_t identities_launch(dense_shape shape, void *out, cudaStream_t stream) {
    return for_type(shape.type,
                    [&](auto element) { return identities(element, shape, out, stream); });
}

cudaError_t conjugates_launch(dense_shape shape, const void *in, void *out, cudaStream_t stream) {
    return for_type(shape.type, [&](auto element) {
        return conjugates(element, shape.batch * shape.n, in, out, stream);
    });
}

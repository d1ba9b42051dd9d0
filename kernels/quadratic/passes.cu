#include "kernels/quadratic/passes.h"

#include "kernels/each.cuh"
#include "kernels/quadratic/forms.cuh"

namespace {

constexpr int THREADS = 256;

template <class T> cudaError_t pack_matrices(T, forms f, void *out, cudaStream_t stream) {
    const int length = packed_length(&f);
    return launch_each(f.matrices * length, stream, [=] __device__(int64_t at) {
        const int64_t row = at / length;
        static_cast<RealOf<T> *>(out)[at] = packed_matrix<T>(f, row, at - row * length);
    });
}

template <class T>
cudaError_t pack_vectors(T, forms f, void *out, void *undo, cudaStream_t stream) {
    using R = RealOf<T>;
    return launch_each(f.vectors * 32, stream, [=] __device__(int64_t at) {
        const int64_t row = at / 32;
        pack_vector(f, static_cast<const T *>(f.w) + row * f.d, at % 32,
                    static_cast<R *>(out) + row * packed_length(&f), 1,
                    static_cast<R *>(undo) + row);
    });
}

// Q w can be larger than |Q| |w|^2 only if |w| < 1. It is then under 16 times Q's largest part.
template <class T> cudaError_t balance(T, forms f, void *left, void *right, cudaStream_t stream) {
    return launch_each(f.vectors * f.d, stream, [=] __device__(int64_t at) {
        const T *w = static_cast<const T *>(f.w);
        const RealOf<T> factor = largest_part(w + at / f.d * f.d, f.d) < 1 ? 16 : 1;
        static_cast<T *>(left)[at] = w[at] * factor;
        static_cast<T *>(right)[at] = w[at] * (1 / factor);
    });
}

// Eight lanes for each form, and a row of blocks for each vector.
constexpr int LANES = 8;

template <class T>
__global__ void close_forms(forms f, const T *left, const T *images, table_rows rows) {
    const int64_t matrix = (static_cast<int64_t>(blockIdx.x) * THREADS + threadIdx.x) / LANES,
                  form = blockIdx.y * f.matrices + matrix;
    const T *w = left + (rows.first + blockIdx.y) * f.d;
    RealOf<T> sum = 0;
    for (int i = threadIdx.x % LANES; i < f.d && matrix < f.matrices; i += LANES)
        sum += real_part(conjugate(w[i]) * images[form * f.d + i]);
    sum = sum_over_lanes<LANES>(sum);
    if (threadIdx.x % LANES == 0 && matrix < f.matrices)
        static_cast<RealOf<T> *>(rows.at)[form * rows.stride] = sum;
}

template <class R> __global__ void deliver_rows(forms f, table_rows rows) {
    __shared__ Best<R> of_warp[32];
    const int64_t vector = rows.first + blockIdx.x;
    const R *row = static_cast<const R *>(rows.at) + blockIdx.x * f.matrices * rows.stride;
    R *values = static_cast<R *>(f.values);
    const R undo = rows.undo ? static_cast<const R *>(rows.undo)[vector] : 1;
    Best<R> best = Best<R>::none();
    if (f.wants_table) {
        if (undo == 1 && row == values + vector * f.matrices) return;
        for (int64_t matrix = threadIdx.x; matrix < f.matrices; matrix += blockDim.x)
            values[vector * f.matrices + matrix] = row[matrix * rows.stride] * undo * undo;
        return;
    }
#pragma unroll 8
    for (int64_t matrix = threadIdx.x; matrix < f.matrices; matrix += blockDim.x)
        best.offer_later(row[matrix * rows.stride], matrix);
    best.template gather_over_lanes<32>();
    if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = best;
    __syncthreads();
    if (threadIdx.x != 0) return;
    for (int warp = 1; warp < blockDim.x / 32; warp++) best.offer(of_warp[warp]);
    values[vector] = best.value * undo * undo;
    f.index[vector] = best.index;
}

} // namespace

cudaError_t pack_matrices_launch(forms f, void *out, cudaStream_t stream) {
    return for_type(f.type, [&](auto element) { return pack_matrices(element, f, out, stream); });
}

cudaError_t pack_vectors_launch(forms f, void *out, void *undo, cudaStream_t stream) {
    return for_type(f.type,
                    [&](auto element) { return pack_vectors(element, f, out, undo, stream); });
}

cudaError_t balance_vectors_launch(forms f, void *left, void *right, cudaStream_t stream) {
    return for_type(f.type, [&](auto element) { return balance(element, f, left, right, stream); });
}

cudaError_t close_forms_launch(forms f, const void *left, const void *images, table_rows rows,
                               cudaStream_t stream) {
    return for_type(f.type, [&](auto element) {
        using T = decltype(element);
        close_forms<<<dim3(ceil_div(f.matrices * LANES, THREADS), rows.count), THREADS, 0,
                      stream>>>(f, static_cast<const T *>(left), static_cast<const T *>(images),
                                rows);
        return cudaGetLastError();
    });
}

cudaError_t deliver_rows_launch(forms f, table_rows rows, cudaStream_t stream) {
    return for_type(f.type, [&](auto element) {
        using R = RealOf<decltype(element)>;
        const int threads = f.matrices > 16384 ? 1024 : THREADS;
        deliver_rows<R><<<rows.count, threads, 0, stream>>>(f, rows);
        return cudaGetLastError();
    });
}

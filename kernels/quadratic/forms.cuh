// Packed elements, and maxima with their indices.
#pragma once

#include "kernels/quadratic/forms.h"
#include "kernels/warp.cuh"

template <class R> __device__ inline R imaginary_part(R) { return 0; }
template <class R> __device__ inline R imaginary_part(Complex<R> a) { return a.im; }

// Each is element k, times `scale` (twice, for a vector).
template <class T>
__device__ inline RealOf<T> packed_matrix(const T *q, int d, int k, RealOf<T> scale) {
    int i, j;
    packed_place(d, Parts<T>::COUNT == 2, k, &i, &j);
    const T sum =
        i == j ? q[i * d + i] * scale : q[i * d + j] * scale + conjugate(q[j * d + i]) * scale;
    return i <= j ? real_part(sum) : imaginary_part(sum);
}

template <class T>
__device__ inline RealOf<T> packed_vector(const T *w, int d, int k, RealOf<T> scale) {
    int i, j;
    packed_place(d, Parts<T>::COUNT == 2, k, &i, &j);
    const T product = (w[i] * scale) * conjugate(w[j] * scale);
    return i <= j ? real_part(product) : imaginary_part(product);
}

template <class R> struct alignas(2 * sizeof(R)) Best {
    R value;
    int index;

    __device__ static Best none() { return {-INFINITY, INT32_MAX}; }

    // A NaN beats every number, so that it is never hidden.
    __device__ void offer(Best other) {
        const bool is_level = other.value == value || (isnan(other.value) && isnan(value));
        if (is_level ? other.index < index : !(other.value <= value) && !isnan(value))
            *this = other;
    }

    // The same, and quicker, for one whose index is above all those before.
    __device__ void offer_later(R later, int at) {
        if (!(later <= value) && !isnan(value)) *this = {later, at};
    }

    template <int WIDTH> __device__ void gather_over_lanes() {
#pragma unroll
        for (int step = WIDTH / 2; step > 0; step /= 2)
            offer({__shfl_xor_sync(~0U, value, step), __shfl_xor_sync(~0U, index, step)});
    }
};

// Blocks that share the matrices each leave a maximum for the vector, one after another.
template <class R>
__device__ inline Best<R> best_of_splits(const void *partials, int64_t vector, int splits) {
    Best<R> best = Best<R>::none();
#pragma unroll 16
    for (int split = 0; split < splits; split++) {
        const Best<R> *part = static_cast<const Best<R> *>(partials) + vector * splits + split;
        best.offer({__ldcg(&part->value), __ldcg(&part->index)});
    }
    return best;
}

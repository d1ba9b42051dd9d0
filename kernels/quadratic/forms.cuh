// Packed elements, and maxima with their indices.
#pragma once

#include "kernels/quadratic/forms.h"
#include "kernels/warp.cuh"

#include <type_traits>

template <class R> __device__ inline R imaginary_part(R) { return 0; }
template <class R> __device__ inline R imaginary_part(Complex<R> a) { return a.im; }

// Each is what the place (i, j) holds, times `scale` (twice, for a vector).
template <class T>
__device__ inline RealOf<T> matrix_element(const T *q, int d, int i, int j, RealOf<T> scale) {
    const T sum = q[i * d + j] * scale + conjugate(q[j * d + i]) * (i == j ? 0 : scale);
    return i <= j ? real_part(sum) : imaginary_part(sum);
}

template <class T>
__device__ inline RealOf<T> vector_element(const T *w, int i, int j, RealOf<T> scale) {
    const T product = (w[i] * scale) * conjugate(w[j] * scale);
    return i <= j ? real_part(product) : imaginary_part(product);
}

// Element k of a matrix that is not scaled. Halving first would round a subnormal.
template <class T> __device__ inline RealOf<T> packed_matrix(const forms &f, int64_t row, int k) {
    const T *q = static_cast<const T *>(f.q) + row * f.d * f.d;
    int i, j;
    packed_place(f.d, Parts<T>::COUNT == 2, k, &i, &j);
    const RealOf<T> sum = matrix_element(q, f.d, i, j, 1);
    return i == j ? sum : isfinite(sum) ? sum / 2 : matrix_element(q, f.d, i, j, 0.5);
}

template <class T> __device__ inline RealOf<T> largest_part(const T *w, int d) {
    RealOf<T> largest = 0;
#pragma unroll 8
    for (int i = 0; i < d; i++)
        largest = fmax(largest, fmax(fabs(real_part(w[i])), fabs(imaginary_part(w[i]))));
    return largest;
}

// One of 32 lanes' share of a packed vector, whose elements lie `stride` apart. Its forms must be
// multiplied twice by *undo.
template <class T>
__device__ inline void pack_vector(const forms &f, const T *w, int lane, RealOf<T> *out, int stride,
                                   RealOf<T> *undo) {
    const RealOf<T> scale = vector_scale(largest_part(w, f.d));
    if (lane == 0) *undo = 1 / scale;
#pragma unroll 4
    for (int k = lane; k < packed_length(&f); k += 32) {
        int i, j;
        packed_place(f.d, Parts<T>::COUNT == 2, k, &i, &j);
        out[k * stride] = vector_element(w, i, j, scale) * (i == j ? 1 : 2);
    }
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
        const bool wins = !(later <= value) & !isnan(value);
        value = wins ? later : value;
        index = wins ? at : index;
    }

    template <int WIDTH> __device__ void gather_over_lanes() {
#pragma unroll
        for (int step = WIDTH / 2; step > 0; step /= 2)
            offer({__shfl_xor_sync(~0U, value, step), __shfl_xor_sync(~0U, index, step)});
    }
};

// Blocks that share the matrices each leave a row of maxima, one for each vector.
template <class R>
__device__ inline Best<R> &partial_at(void *partials, int64_t vectors, int split, int64_t vector) {
    return static_cast<Best<R> *>(partials)[split * vectors + vector];
}

// The loads of a batch are all in flight together. They are the last thing that a small case waits
// for.
template <class R>
__device__ inline Best<R> best_of_splits(void *partials, int64_t vectors, int64_t vector,
                                         int splits) {
    constexpr int BATCH = 16;
    using Word = std::conditional_t<sizeof(R) == 4, int2, int4>;
    Best<R> best = Best<R>::none();
    for (int first = 0; first < splits; first += BATCH) {
        Word words[BATCH];
#pragma unroll
        for (int i = 0; i < BATCH; i++)
            words[i] = __ldcg(reinterpret_cast<const Word *>(
                &partial_at<R>(partials, vectors, min(first + i, splits - 1), vector)));
#pragma unroll
        for (const Word &word : words) {
            const Best<R> part = reinterpret_cast<const Best<R> &>(word);
            best.offer_later(part.value, part.index);
        }
    }
    return best;
}

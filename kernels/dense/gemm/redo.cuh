// What a product of split floats does where it overflows early (see tensor_product.cuh).
#pragma once

#include "kernels/dense/slabs.cuh"

// Works the elements of a tile that are not finite out again in plain FP32, which gives a number
// wherever there is one, and infinity its sign. The THREADS must all see what is stored at c.
template <int ROWS, int COLUMNS, int THREADS, class T>
__device__ inline void redo_what_is_not_finite(const Factors<T> &in, T *c, unsigned thread) {
#pragma unroll 1
    for (int at = thread; at < ROWS * COLUMNS; at += THREADS) {
        const int row = at / COLUMNS, column = at % COLUMNS;
        if (row >= in.rows || column >= in.columns || isfinite(magnitude(c[row * in.n + column])))
            continue;
        T sum{};
#pragma unroll 2
        for (int k = 0; k < in.n; k++)
            add_product(sum, in.a[row * in.n + k], in.b[k * in.n + column]);
        c[row * in.n + column] = sum;
    }
}

// The phases before PHASE_BEGIN, each as one pass over the rows.
#pragma once

#include "kernels/krylov/system.h"
#include "kernels/sparse/rows.cuh"

// Minus the product of a row with x and its low part. The calling rules are those of row_product.
template <class T>
__device__ inline double_word negated_product(const sparse_rows &a, unsigned row, bool inside,
                                              const T *x, const T *low) {
    double_word sum{};
    if (inside) {
        const RowEntries own = entries_of_row(a, row);
#pragma unroll 4
        for (unsigned i = own.first; i < own.end; i += own.stride) {
            const int column = a.entries.columns[i];
            if (column >= 0)
                sum = double_word_subtract_product(sum, values_of<T>(a.entries)[i],
                                                   {x[column], low[column]});
        }
    }
    for (int step = a.lanes / 2; step > 0; step /= 2)
        sum = double_word_add(
            sum, {__shfl_xor_sync(~0U, sum.high, step), __shfl_xor_sync(~0U, sum.low, step)});
    return sum;
}

// Gives this thread's share of the sums.
template <class T, int INDEX>
__device__ inline double2 outer_pass(const solver_system &system, const solver_state &state,
                                     RowRange range) {
    const T *b = static_cast<const T *>(system.vectors[VEC_B]);
    T *x = static_cast<T *>(system.vectors[VEC_X]), *r = static_cast<T *>(system.vectors[VEC_R]),
      *low = static_cast<T *>(system.vectors[VEC_LOW]);
    const unsigned shift = INDEX == PHASE_RESIDUAL ? __ffs(system.a.lanes) - 1 : 0;
    double sums[MOST_SUMS] = {};
    for (unsigned first = range.first; first < range.end; first += range.stride) {
        const unsigned row = first + (threadIdx.x >> shift);
        double_word product{};
        if (INDEX == PHASE_RESIDUAL)
            product = negated_product(system.a, row, row < range.end, x, low);
        if (row >= range.end || threadIdx.x % (1U << shift) != 0) continue;
        if (INDEX == PHASE_START) {
            x[row] = low[row] = 0;
            add_to_norm(sums, b[row]);
        } else if (INDEX == PHASE_SCALE) {
            r[row] = scale_row(&state, b[row], system.row_sizes[row], sums);
            if (state.guess) x[row] = static_cast<const T *>(state.guess)[row];
        } else if (INDEX == PHASE_MERGE) {
            const double_word merged = merge_row(&state, x[row], low[row], sizeof(T) == 4, sums);
            x[row] = merged.high, low[row] = merged.low;
        } else {
            r[row] = residual_row(&state, double_word_add({b[row], 0}, product),
                                  system.row_sizes[row], sums);
        }
    }
    return {sums[0], sums[1]};
}

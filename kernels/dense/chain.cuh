// What the fused chain kernels share: everything but how the product reaches the registers.
#pragma once

#include "kernels/dense/chain_sums.cuh"
#include "kernels/dense/elimination.cuh"
#include "kernels/dense/slabs.cuh"

template <class T, class L>
constexpr int SOLVE_REGISTERS = TILE_REGISTERS<T, L> + (L::ROWS + 2 * L::COLUMNS) * sizeof(T) / 4 +
                                24;

template <class T> __device__ inline Factors<T> chain_factors(const dense_job &job, Group group) {
    const size_t start = static_cast<size_t>(group.piece) * job.n * job.n;
    return {static_cast<const T *>(job.operands[0]) + start,
            static_cast<const T *>(job.operands[1]) + start, job.n, job.n, job.n};
}

// Solves w' P = y', and stores z and the status.
template <class T, class L>
__device__ inline void chain_finish(T (&product)[L::ROWS][L::COLUMNS], const dense_job &job,
                                    typename Elimination<T, L>::Shared &shared, Group group) {
    const int n = job.n;
    const T *x = static_cast<const T *>(job.operands[2]) + static_cast<size_t>(group.piece) * n;
    const T *y = static_cast<const T *>(job.operands[3]) + static_cast<size_t>(group.piece) * n;
    Elimination<T, L> elimination(shared, n, group.thread);
    T row[L::COLUMNS];
#pragma unroll
    for (int j = 0; j < L::COLUMNS; j++) {
        const int column = L::column_of(group.thread, j);
        row[j] = elimination.carries_row() && column < n ? conjugate(y[column]) : T{};
    }
    elimination.solve(product, row);
    if (!elimination.carries_row()) return;

    ChainSums<T> sums;
#pragma unroll
    for (int j = 0; j < L::COLUMNS; j++) {
        const int column = L::column_of(group.thread, j);
        if (column >= n) continue;
        const T inverse = shared.reciprocal[elimination.place(j)];
        sums.add(row[j] * inverse, x[shared.step_of[elimination.place(j)]], y[column],
                 magnitude(reciprocal(inverse)));
    }
    const bool stores = group.stores && group.thread == L::THREADS - 1;
    sums.template finish<L::ACROSS>(
        n, stores ? static_cast<T *>(job.operands[4]) + group.piece : nullptr,
        stores ? static_cast<int32_t *>(job.operands[5]) + group.piece : nullptr);
}

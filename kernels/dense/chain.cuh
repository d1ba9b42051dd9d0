// What the fused chain kernels share: everything but how the product reaches the registers.
#pragma once

#include "kernels/dense/chain_sums.cuh"
#include "kernels/dense/elimination.cuh"
#include "kernels/dense/slabs.cuh"

template <class T, class L> struct ChainShared {
    typename Elimination<T, L>::Shared elimination;
    RealOf<T> squares[L::THREADS / L::LANES]
                     [2]; // each warp's share of the squared norms of A and B
};

template <class T, class L, class Product>
__device__ inline void chain_multiply(Product &product, typename Product::Shared &slabs,
                                      const dense_job &job, ChainShared<T, L> &shared,
                                      Group group) {
    const size_t start = static_cast<size_t>(group.piece) * job.n * job.n;
    RealOf<T> squares[2] = {};
    product.compute(slabs,
                    {static_cast<const T *>(job.operands[0]) + start,
                     static_cast<const T *>(job.operands[1]) + start, job.n, job.n, job.n},
                    [&](const auto &slab) { slab.add_squares(group.thread, squares); });
#pragma unroll
    for (int i = 0; i < 2; i++) {
        const RealOf<T> sum = sum_over_lanes<L::LANES>(squares[i]);
        if (group.thread % L::LANES == 0) shared.squares[group.thread / L::LANES][i] = sum;
    }
}

// Solves w' P = y', and stores z and the status. Returns true in a thread that flagged the member.
template <class T, class L>
__device__ inline bool chain_finish(T (&product)[L::ROWS][L::COLUMNS], const dense_job &job,
                                    ChainShared<T, L> &chain, Group group) {
    const int n = job.n;
    auto &shared = chain.elimination;
    const T *x = static_cast<const T *>(job.operands[2]) + static_cast<size_t>(group.piece) * n;
    const T *y = static_cast<const T *>(job.operands[3]) + static_cast<size_t>(group.piece) * n;
    const unsigned thread = group.thread;
    Elimination<T, L> elimination(shared, n, thread);
    typename Elimination<T, L>::Carried carried;
    const auto column_at = [](int place) { return L::column_of(place, place / L::ACROSS); };
    elimination.for_carried(thread, [&](int c, int place) {
        carried[c] = column_at(place) < n ? conjugate(y[column_at(place)]) : T{};
    });
    elimination.solve(product, carried);
    T *w = shared.carried[n % 2];
    elimination.for_carried(thread, [&](int c, int place) {
        if (column_at(place) < n) w[shared.row_of[place]] = carried[c];
    });
    L::barrier();
    if (thread >= L::LANES) return false;

    ChainSums<T> sums;
    if (thread < L::THREADS / L::LANES)
        sums.add_factors(chain.squares[thread][0], chain.squares[thread][1]);
    for (int k = thread; k < n; k += L::LANES)
        sums.add(w[k] * shared.reciprocal[k], x[k], y[k],
                 magnitude(reciprocal(shared.reciprocal[k])));
    const bool stores = group.stores && thread == 0;
    return sums.template finish<L::LANES>(
        n, stores ? static_cast<T *>(job.operands[4]) + group.piece : nullptr,
        stores ? static_cast<int32_t *>(job.operands[5]) + group.piece : nullptr);
}

// C = A B: a group computes one tile of one member.
#pragma once

#include "kernels/dense/gemm/redo.cuh"

template <class T, class L, class Product> struct Gemm : KernelDefaults {
    static constexpr bool SPLITS = true;
    static constexpr int ARCHITECTURE = Product::ARCHITECTURE, REGISTERS = Product::REGISTERS;
    using Shared = typename Product::Shared;

    __device__ static void run(const dense_job &job, Shared &shared, Group group) {
        const int n = job.n;
        unsigned member = group.piece, top = 0, left = 0;
        if (n > L::TILE) {
            const unsigned across = (n + L::TILE - 1) / L::TILE;
            member = group.piece / (across * across);
            top = group.piece / across % across * L::TILE;
            left = group.piece % across * L::TILE;
        }
        const int rows = n - top, columns = n - left;
        const size_t start = static_cast<size_t>(member) * n * n;
        Product product(group.thread);
        const Factors<T> in{static_cast<const T *>(job.operands[0]) + start + top * n,
                            static_cast<const T *>(job.operands[1]) + start + left, n, rows,
                            columns};
        product.compute(shared, in, [](const auto &) {});

        T *c = static_cast<T *>(job.operands[2]) + start + top * n + left;
        const bool aligned = rows_are_aligned(c, n);
        RealOf<T> sizes = 0;
        product.for_runs([&](int row, int column, Pack<T, Product::RUN> run) {
#pragma unroll
            for (int w = 0; w < Product::RUN; w++) sizes += magnitude(run.at[w]);
            if (!group.stores || row >= rows || column >= columns) return;
            if (aligned) *reinterpret_cast<Pack<T, Product::RUN> *>(c + row * n + column) = run;
#pragma unroll
            for (int w = 0; w < Product::RUN; w++)
                if (!aligned && column + w < columns) c[row * n + column + w] = run.at[w];
        });
        if constexpr (Product::OVERFLOWS_EARLY)
            if (L::any(!isfinite(sizes)) && group.stores)
                redo_what_is_not_finite<L::TILE, L::TILE, L::THREADS>(in, c, group.thread);
    }
};

// A tile of a matrix product in plain fused multiply-adds, each thread keeping its share in
// registers.
#pragma once

#include "kernels/dense/slabs.cuh"

template <class T, class Plain> struct FmaProduct {
    static constexpr bool OVERFLOWS_EARLY = false;
    static constexpr int ARCHITECTURE = 0;
    static constexpr int VECTOR = 16 / sizeof(T);
    static constexpr int RUN = Plain::COLUMNS % VECTOR == 0 ? VECTOR
                               : Plain::COLUMNS % 2 == 0    ? 2
                                                            : 1;
    using L = InRuns<Plain, RUN>;
    static constexpr int REGISTERS =
        TILE_REGISTERS<T, L> + 4 * L::ROWS + L::COLUMNS * sizeof(T) / 4 + 36;

    // A small tile takes all of k at once, so there is nothing to overlap.
    static constexpr int DEPTH = L::TILE <= 24 ? L::TILE : sizeof(T) == 16 ? 8 : 16;
    using Shared = Slabs<T, L, DEPTH, L::TILE <= 24 ? 1 : 2, VECTOR, 0>;

    const unsigned thread;
    T sum[L::ROWS][L::COLUMNS] = {};

    __device__ explicit FmaProduct(unsigned thread_in_group) : thread(thread_in_group) {}

    // Also shows each slab to `inspect`.
    template <class Inspect>
    __device__ void compute(Shared &shared, const Factors<T> &in, Inspect inspect) {
        shared.for_each(in, thread, [&](const typename Shared::Slab &slab, int depth) {
            inspect(slab);
#pragma unroll 1
            for (int k = 0; k < depth; k += VECTOR) multiply(slab, k);
        });
    }

    // Calls visit(row, column, Pack<T, RUN>) for each of the thread's runs.
    template <class Visit> __device__ void for_runs(Visit visit) const {
#pragma unroll
        for (int i = 0; i < L::ROWS; i++) {
#pragma unroll
            for (int j = 0; j < L::COLUMNS; j += RUN) {
                Pack<T, RUN> run;
#pragma unroll
                for (int w = 0; w < RUN; w++) run.at[w] = sum[i][j + w];
                visit(L::row_of(thread, i), L::column_of(thread, j), run);
            }
        }
    }

  private:
    __device__ void multiply(const typename Shared::Slab &slab, int k) {
        Pack<T, VECTOR> a[L::ROWS];
#pragma unroll
        for (int i = 0; i < L::ROWS; i++)
            a[i] = *reinterpret_cast<const Pack<T, VECTOR> *>(&slab.a[L::row_of(thread, i)][k]);
#pragma unroll
        for (int step = 0; step < VECTOR; step++) {
#pragma unroll
            for (int j = 0; j < L::COLUMNS; j += RUN) {
                const auto b = *reinterpret_cast<const Pack<T, RUN> *>(
                    &slab.b[k + step][L::column_of(thread, j)]);
#pragma unroll
                for (int i = 0; i < L::ROWS; i++)
#pragma unroll
                    for (int w = 0; w < RUN; w++)
                        add_product(sum[i][j + w], a[i].at[step], b.at[w]);
            }
        }
    }
};

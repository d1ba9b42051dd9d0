// A tile of a matrix product on the tensor cores, at the full precision of its type.
//
// A double goes in as it is. A float is split into two TF32 halves, and three of their four
// products are summed. Tensor cores truncate as they add, so each 8 terms start from zero, smallest
// products first, and join the total by an ordinary rounded addition.
#pragma once

#include "kernels/dense/slabs.cuh"
#include "kernels/mma.cuh"

// A lane's N real numbers of an operand.
template <class R, int N> struct Fragment {
    R high[N], low[N]; // `low` is unused for doubles

    __device__ void set(int i, R value) {
        high[i] = value;
        if constexpr (sizeof(R) == 4) {
            high[i] = __uint_as_float((__float_as_uint(value) + 0x1000U) & ~0x1FFFU);
            low[i] = value - high[i];
        }
    }

    __device__ Fragment operator-() const {
        Fragment negated;
#pragma unroll
        for (int i = 0; i < N; i++) {
            negated.high[i] = -high[i];
            if constexpr (sizeof(R) == 4) negated.low[i] = -low[i];
        }
        return negated;
    }
};

// sum += a[0] b[0] + ... + a[TERMS - 1] b[TERMS - 1]
template <int TERMS, class R>
__device__ inline void add_products(R (&sum)[4], const Fragment<R, 4> (&a)[TERMS],
                                    const Fragment<R, 2> (&b)[TERMS]) {
    if constexpr (sizeof(R) == 8) {
#pragma unroll
        for (int term = 0; term < TERMS; term++) mma(sum, a[term].high, b[term].high);
    } else {
        R part[4] = {};
#pragma unroll
        for (int term = 0; term < TERMS; term++) {
            mma(part, a[term].low, b[term].high);
            mma(part, a[term].high, b[term].low);
        }
#pragma unroll
        for (int term = 0; term < TERMS; term++) mma(part, a[term].high, b[term].high);
#pragma unroll
        for (int i = 0; i < 4; i++) sum[i] += part[i];
    }
}

// Each warp has 16 rows of the tile, and BLOCKS blocks of 8 columns. Of L, only the tile and the
// threads matter.
template <class T, class L> struct TensorProduct {
    using R = RealOf<T>;
    static constexpr int ARCHITECTURE = 80, PARTS = Parts<T>::COUNT;
    static constexpr int WARPS_DOWN = L::TILE / 16,
                         BLOCKS = L::TILE / 8 / (L::THREADS / 32 / WARPS_DOWN);
    static_assert(L::THREADS * BLOCKS * 4 == L::TILE * L::TILE);
    static constexpr int REGISTERS = TILE_REGISTERS<T, L> + (PARTS == 2 ? 56 : 44);
    static constexpr int RUN = sizeof(T) == 16 ? 1 : 2;
    using Shared = Slabs<T, L, sizeof(T) == 16 ? 8 : 16, 2, 4, 32 / sizeof(T)>;

    R sum[BLOCKS][PARTS][4] = {};

    __device__ void compute(Shared &shared, const Factors<T> &in, unsigned thread) {
        shared.for_each(in, thread, [&](const typename Shared::Slab &slab, int depth) {
#pragma unroll 1
            for (int k = 0; k < depth; k += 8)
                multiply(slab, k + thread % 4, top_of(thread), left_of(thread) + thread % 32 / 4);
        });
    }

    // Calls visit(row, column, Pack<T, RUN>) for each of the thread's runs.
    template <class Visit> __device__ void for_runs(unsigned thread, Visit visit) const {
#pragma unroll
        for (int block = 0; block < BLOCKS; block++) {
#pragma unroll
            for (int i = 0; i < 4; i += RUN) {
                Pack<T, RUN> run;
#pragma unroll
                for (int w = 0; w < RUN; w++) {
                    if constexpr (PARTS == 1)
                        run.at[w] = sum[block][0][i + w];
                    else
                        run.at[w] = {sum[block][0][i + w], sum[block][1][i + w]};
                }
                visit(top_of(thread) + i / 2 * 8,
                      left_of(thread) + 8 * block + thread % 4 * 2 + i % 2, run);
            }
        }
    }

  private:
    __device__ static int top_of(unsigned thread) {
        return thread / 32 % WARPS_DOWN * 16 + thread % 32 / 4;
    }
    __device__ static int left_of(unsigned thread) { return thread / 32 / WARPS_DOWN * BLOCKS * 8; }

    template <int N> __device__ static void set(Fragment<R, N> (&parts)[PARTS], int i, T value) {
        parts[0].set(i, real_part(value));
        if constexpr (PARTS == 2) parts[1].set(i, value.im);
    }

    __device__ void multiply(const typename Shared::Slab &slab, int k, int row, int column) {
        Fragment<R, 4> a[PARTS];
#pragma unroll
        for (int i = 0; i < 4; i++) set(a, i, slab.a[row + i % 2 * 8][k + i / 2 * 4]);
#pragma unroll
        for (int block = 0; block < BLOCKS; block++) {
            Fragment<R, 2> b[PARTS];
#pragma unroll
            for (int i = 0; i < 2; i++) set(b, i, slab.b[k + 4 * i][column + 8 * block]);
            if constexpr (PARTS == 1) {
                add_products<1>(sum[block][0], a, b);
            } else {
                add_products<2>(sum[block][0], {a[0], -a[1]}, b);
                add_products<2>(sum[block][1], a, {b[1], b[0]});
            }
        }
    }
};

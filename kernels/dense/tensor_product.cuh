// A tile of a matrix product on the tensor cores, at the full precision of its type.
//
// A double goes in as it is. A float is split into two TF32 halves, and three of their four
// products are summed. Tensor cores truncate as they add, so each 8 terms start from zero, smallest
// products first, and join the total by an ordinary rounded addition.
//
// Tensor cores drop the last 13 bits of a subnormal number too, which would take the low half of a
// small float. So floats go in times 2^13, and the sums are scaled back. An entry or a sum from
// about 1e30 then gives infinity or NaN, as an infinite entry does: the caller must look for those.
#pragma once

#include "kernels/dense/slabs.cuh"
#include "kernels/mma.cuh"

constexpr float LIFT = 0x1p13F;

// A lane's N real numbers of an operand.
template <class R, int N> struct Fragment {
    R high[N], low[N]; // `low` is unused for doubles

    __device__ void set(int i, R value) {
        high[i] = value;
        if constexpr (sizeof(R) == 4) {
            // Veltkamp's split. Rounding the first product is the point, so it may not be fused.
            high[i] = __fmaf_rn(value, -LIFT * LIFT, __fmul_rn(value, LIFT * LIFT + LIFT));
            low[i] = __fmaf_rn(value, LIFT, -high[i]);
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

// A warp's share of a tile: 16 rows, by BLOCKS blocks of 8 columns. With CLIPPED, the last blocks
// may lie outside the tile.
template <class T, int TILE, int BLOCKS, bool CLIPPED> class Strip {
  public:
    static constexpr int RUN = sizeof(T) == 16 ? 1 : 2;

    __device__ Strip(int top, int left, unsigned lane)
        : row_(top + lane / 4), left_(left), lane_(lane) {}

    // Adds terms k to k + 7 of a slab.
    template <class Slab> __device__ void multiply(const Slab &slab, int k) {
        Fragment<R, 4> a[PARTS];
#pragma unroll
        for (int i = 0; i < 4; i++) set(a, i, slab.a[row_ + i % 2 * 8][k + lane_ % 4 + i / 2 * 4]);
#pragma unroll
        for (int block = 0; block < BLOCKS; block++) {
            if (is_outside(block)) break;
            Fragment<R, 2> b[PARTS];
#pragma unroll
            for (int i = 0; i < 2; i++)
                set(b, i, slab.b[k + lane_ % 4 + 4 * i][left_ + 8 * block + lane_ / 4]);
            if constexpr (PARTS == 1) {
                add_products<1>(sum_[block][0], a, b);
            } else {
                add_products<2>(sum_[block][0], {a[0], -a[1]}, b);
                add_products<2>(sum_[block][1], a, {b[1], b[0]});
            }
        }
    }

    template <class Visit> __device__ void for_runs(Visit visit) const {
#pragma unroll
        for (int block = 0; block < BLOCKS; block++) {
#pragma unroll
            for (int i = 0; i < 4; i += RUN) {
                Pack<T, RUN> run;
#pragma unroll
                for (int w = 0; w < RUN; w++) {
                    if constexpr (PARTS == 1)
                        run.at[w] = sum_[block][0][i + w] * SCALE;
                    else
                        run.at[w] = {sum_[block][0][i + w] * SCALE, sum_[block][1][i + w] * SCALE};
                }
                if (!is_outside(block))
                    visit(row_ + i / 2 * 8, left_ + 8 * block + lane_ % 4 * 2 + i % 2, run);
            }
        }
    }

  private:
    using R = RealOf<T>;
    static constexpr int PARTS = Parts<T>::COUNT;
    static constexpr R SCALE = sizeof(R) == 4 ? 1 / (LIFT * LIFT) : 1;

    __device__ bool is_outside(int block) const { return CLIPPED && left_ + 8 * block >= TILE; }

    template <int N> __device__ static void set(Fragment<R, N> (&parts)[PARTS], int i, T value) {
        parts[0].set(i, real_part(value));
        if constexpr (PARTS == 2) parts[1].set(i, value.im);
    }

    const int row_, left_;
    const unsigned lane_;
    R sum_[BLOCKS][PARTS][4] = {};
};

// Of L, only the tile and the number of threads matter. Where the warps do not divide the tile's
// bands of 16 rows, they all share the last band: a multiprocessor's registers are best used by
// four warps or eight.
template <class T, class L> class TensorProduct {
    static constexpr int WARPS = L::THREADS / 32, BANDS = L::TILE / 16, ACROSS = L::TILE / 8;
    static constexpr bool SHARES_BAND = WARPS % BANDS != 0;
    static constexpr int WARPS_DOWN = BANDS - SHARES_BAND, OWN = ACROSS / (WARPS / WARPS_DOWN),
                         SHARE = ceil_div(ACROSS, WARPS);
    static_assert(OWN * WARPS == ACROSS * WARPS_DOWN);

    const unsigned thread_;
    Strip<T, L::TILE, OWN, false> own_;
    Strip<T, L::TILE, SHARE, ACROSS % WARPS != 0> shared_band_;

  public:
    static constexpr bool OVERFLOWS_EARLY = sizeof(RealOf<T>) == 4;
    static constexpr int ARCHITECTURE = 80, RUN = decltype(own_)::RUN;
    static constexpr int REGISTERS =
        (OWN + SHARES_BAND * SHARE) * sizeof(T) + (Parts<T>::COUNT == 2 ? 56 : 44);
    using Shared = Slabs<T, L, sizeof(T) == 16 ? 8 : 16, 2, 4, 32 / sizeof(T)>;

    __device__ explicit TensorProduct(unsigned thread)
        : thread_(thread),
          own_(thread / 32 % WARPS_DOWN * 16, thread / 32 / WARPS_DOWN * OWN * 8, thread % 32),
          shared_band_(L::TILE - 16, thread / 32 * SHARE * 8, thread % 32) {}

    // Also shows each slab to `inspect`.
    template <class Inspect>
    __device__ void compute(Shared &shared, const Factors<T> &in, Inspect inspect) {
        shared.for_each(in, thread_, [&](const typename Shared::Slab &slab, int depth) {
            inspect(slab);
#pragma unroll 1
            for (int k = 0; k < depth; k += 8) {
                own_.multiply(slab, k);
                if constexpr (SHARES_BAND) shared_band_.multiply(slab, k);
            }
        });
    }

    // Calls visit(row, column, Pack<T, RUN>) for each of the thread's runs.
    template <class Visit> __device__ void for_runs(Visit visit) const {
        own_.for_runs(visit);
        if constexpr (SHARES_BAND) shared_band_.for_runs(visit);
    }
};

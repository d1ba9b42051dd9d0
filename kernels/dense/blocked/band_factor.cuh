// A SIDE x SIDE matrix in a warp's registers, which multiplies SIDE rows of a band on the tensor
// cores at the full precision of its type. tensor_product.cuh says how, and where floats overflow
// early.
//
// The instruction has 16 rows. With a SIDE of 8, the lower ones take the imaginary parts.
#pragma once

#include "kernels/dense/blocked/bands.cuh"
#include "kernels/dense/tensor_product.cuh"

template <class T, int SIDE> class BandFactor {
    using R = RealOf<T>;
    static constexpr int PARTS = Parts<T>::COUNT, HALVES = SIDE / 8,
                         OWN_PARTS = SIDE == BAND ? PARTS : 1;

  public:
    // A lane's elements: at [h][v][i], that of row() + 8 v and column depth() + 8 h + i. Any order
    // of the rows and of the terms gives the same product. In these, the lanes that shared memory
    // serves together use different banks.
    using Entries = T[HALVES][HALVES][2];

    __device__ static int row() {
        constexpr int TOGETHER = 16 / sizeof(T);
        const int g = threadIdx.x % 32 / 4;
        return g % TOGETHER * (8 / TOGETHER) + g / TOGETHER;
    }
    __device__ static int depth() { return threadIdx.x % 4 * 2; }

    // Calls visit(element, row, column) on each.
    template <class Visit> __device__ static void for_entries(Entries &entries, Visit visit) {
#pragma unroll
        for (int at = 0; at < HALVES * HALVES * 2; at++) {
            const int h = at / 2 / HALVES, v = at / 2 % HALVES, i = at % 2;
            visit(entries[h][v][i], row() + 8 * v, depth() + 8 * h + i);
        }
    }

    __device__ explicit BandFactor(const Entries &entries) {
#pragma unroll
        for (int at = 0; at < HALVES * 4; at++) {
            const int h = at / 4, v = at % 2, i = at / 2 % 2;
#pragma unroll
            for (int p = 0; p < OWN_PARTS; p++)
                factor_[p][h].set(at % 4, SIDE == BAND ? part(entries[h][v % HALVES][i], p)
                                                       : part(entries[h][0][i], v));
        }
    }

    // A lane's share of one tile of the rows on the right. Its elements are in the column
    // tile_column() and the rows tile_row(at).
    using Tile = Fragment<R, 2>[PARTS][HALVES];

    __device__ static int tile_row(int at) { return depth() + at / 2 * 8 + at % 2; }
    __device__ static int tile_column() { return threadIdx.x % 32 / 4; }

    __device__ static void split_tile(Tile &tile, const T (&elements)[2 * HALVES]) {
#pragma unroll
        for (int at = 0; at < 2 * HALVES; at++)
#pragma unroll
            for (int p = 0; p < PARTS; p++) tile[p][at / 2].set(at % 2, part(elements[at], p));
    }

    // rows += factor * right, from column `left` to `end`.
    __device__ void multiply(const T *right, T *rows, int pitch, int left, int end) const {
        const auto fetch = [&](Tile &tile, int column) {
            T elements[2 * HALVES];
#pragma unroll
            for (int at = 0; at < 2 * HALVES; at++)
                elements[at] = (right + tile_row(at) * pitch + tile_column())[column];
            split_tile(tile, elements);
        };
        multiply<false>(fetch, rows, pitch, left, end);
    }

    // The same, where fetch(tile, column) gives the tiles in turn. With REPLACES the rows start
    // from zero.
    template <bool REPLACES, class Fetch>
    __device__ void multiply(Fetch fetch, T *rows, int pitch, int left, int end) const {
        // Enough at once that the tensor cores have several sums to overlap.
        constexpr int TILES = PARTS * OWN_PARTS == 4 ? 1 : 2;
        rows += row() * pitch + depth();
#pragma unroll 1
        for (; left < end; left += TILES * BAND_TILE) {
            Tile tiles[TILES];
            Pair sums[TILES][HALVES] = {};
            Pair *homes[TILES][HALVES];
#pragma unroll
            for (int t = 0; t < TILES; t++) {
                // A tile past the end reads the last one, and stores nothing.
                const int at = t == 0 ? left : min(left + t * BAND_TILE, end - BAND_TILE);
                fetch(tiles[t], at);
#pragma unroll
                for (int h = 0; h < HALVES; h++) {
                    homes[t][h] = reinterpret_cast<Pair *>(rows + 8 * h * pitch + at);
                    if constexpr (!REPLACES) sums[t][h] = *homes[t][h];
                }
            }
#pragma unroll
            for (int t = 0; t < TILES; t++) add_tile(sums[t], tiles[t]);
#pragma unroll
            for (int at = 0; at < TILES * HALVES; at++)
                if (at < HALVES || left + at / HALVES * BAND_TILE < end)
                    *homes[at / HALVES][at % HALVES] = sums[at / HALVES][at % HALVES];
        }
    }

  private:
    struct alignas(sizeof(T) == 4 ? 8 : 16) Pair {
        T at[2];
    };

    __device__ static R part(T value, int which) {
        if constexpr (PARTS == 2)
            return which ? value.im : value.re;
        else
            return which ? 0 : value;
    }

    __device__ void add_tile(Pair (&sums)[HALVES], const Tile &b) const {
        constexpr R SCALE = sizeof(R) == 4 ? 1 / (LIFT * LIFT) : 1;
        R products[OWN_PARTS][PARTS][4];
#pragma unroll
        for (int p = 0; p < OWN_PARTS * PARTS; p++) {
            R(&product)[4] = products[p / PARTS][p % PARTS];
#pragma unroll
            for (int i = 0; i < 4; i++) product[i] = -R{0}; // adding to it takes no instruction
            add_products<HALVES>(product, factor_[p / PARTS], b[p % PARTS]);
        }
#pragma unroll
        for (int i = 0; i < 2 * HALVES; i++) {
            const auto of = [&](int own, int other) {
                return SIDE == BAND ? products[own % OWN_PARTS][other][i]
                                    : products[0][other][i % 2 + 2 * own];
            };
            T &sum = sums[i / 2].at[i % 2];
            if constexpr (PARTS == 1) {
                add_product(sum, of(0, 0), SCALE);
            } else {
                add_product(sum.re, of(0, 0) - of(1, 1), SCALE);
                add_product(sum.im, of(0, 1) + of(1, 0), SCALE);
            }
        }
    }

    Fragment<R, 4> factor_[OWN_PARTS][HALVES];
};

// The transpose of the product of two packed matrices, summed in bands. Each warp works out whole
// bands by itself, from its own 16 columns of B and the whole of A. It reads A through the caches:
// a copy in shared memory would cost a block on each multiprocessor.
//
// What limits this is the L1 cache, which takes a turn for each row that a part of a warp reads
// from. Each lane needs four terms of a sum, and only in A do those lie side by side, to be read
// together. That is why it forms the transpose.
#pragma once

#include "kernels/dense/blocked/band_factor.cuh"

// A lane's four of the next 16 terms, in runs of 16 bytes.
template <class T> struct LaneTerms {
    static constexpr int RUN = 16 / sizeof(T);

    __device__ static int first() { return threadIdx.x % 4 * RUN; }
    __device__ static int offset(int at) { return at / RUN * 4 * RUN + at % RUN; }

    template <bool IS_ALIGNED> __device__ static void load(T (&terms)[4], const T *from) {
        if constexpr (IS_ALIGNED) {
#pragma unroll
            for (int at = 0; at < 4; at += RUN) {
                const auto run = *reinterpret_cast<const Pack<T, RUN> *>(from + offset(at));
#pragma unroll
                for (int i = 0; i < RUN; i++) terms[at + i] = run.at[i];
            }
        } else {
#pragma unroll
            for (int at = 0; at < 4; at++) terms[at] = from[offset(at)];
        }
    }
};

// n is at least 16, and IS_ALIGNED is rows_are_aligned of A. The bands' padding on the right gets
// copies of the last column. `squares` gains the thread's share of the squared norms of A and B.
template <bool IS_ALIGNED, class T, bool SPILLS>
__device__ inline void multiply_transposed(const Bands<T, SPILLS> &bands, const T *a, const T *b,
                                           RealOf<T> (&squares)[2]) {
    using Factor = BandFactor<T, BAND>;
    using Terms = LaneTerms<T>;
    const int n = bands.n;
    a = settled(a), b = settled(b);
    for (int band = warp_in_block(); band < bands.count; band += blockDim.x / 32) {
#pragma unroll 1
        for (int done = 0; done < n; done += BAND) {
            // The last turn starts early, so as to end with the row. Terms that it repeats are
            // multiplied by zero.
            const int start = min(done, n - BAND), term = start + Terms::first();
            const T *const of_term = settled(a + term);
            T next[4];
            const auto fetch = [&](int left) {
                Terms::template load<IS_ALIGNED>(
                    next, of_term + min(left + Factor::tile_column(), n - 1) * n);
            };
            fetch(0);
            typename Factor::Entries entries;
#pragma unroll
            for (int at = 0; at < 8; at++) {
                const int own = at / 2, v = at % 2, k = term + Terms::offset(own),
                          column = band * BAND + Factor::row() + 8 * v;
                T &entry = entries[own / 2][v][own % 2];
                entry = column < n && k >= done ? b[k * n + column] : T{};
                add_square(squares[1], entry);
            }
            // Each square of A is counted by one warp, which so brings it into L1 for the others.
#pragma unroll
            for (int at = 0; at < 8; at++) {
                const int row = band * BAND + threadIdx.x % 32 / BAND + 2 * at,
                          k = done + threadIdx.x % BAND;
                add_square(squares[0], row < n && k < n ? a[row * n + k] : T{});
            }
            const Factor factor(entries);
            const auto take = [&](typename Factor::Tile &tile, int left) {
                Factor::split_tile(tile, next);
                fetch(left + BAND_TILE);
            };
            if (done == 0)
                factor.template multiply<true>(take, bands[band], bands.pitch, 0, bands.width);
            else
                factor.template multiply<false>(take, bands[band], bands.pitch, 0, bands.width);
        }
    }
}

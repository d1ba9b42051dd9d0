// The product of two packed matrices, summed in bands. Each warp works out whole bands by itself,
// and reads B through the caches: a copy in shared memory would cost a block on each
// multiprocessor.
#pragma once

#include "kernels/dense/blocked/band_factor.cuh"

// The bands' padding on the right gets copies of the last column. `squares` gains the thread's
// share of the squared norms of A and B.
template <class T, bool SPILLS>
__device__ inline void multiply_into(const Bands<T, SPILLS> &bands, const T *a, const T *b,
                                     RealOf<T> (&squares)[2]) {
    using Factor = BandFactor<T, BAND>;
    const unsigned n = bands.n;
    a = settled(a), b = settled(b);
    for (int band = warp_in_block(); band < bands.count; band += blockDim.x / 32) {
#pragma unroll 1
        for (unsigned first = 0; first < n; first += BAND) {
            // Terms past the last read B's last row, and are multiplied by zero.
            unsigned rows[4];
            T next[4];
#pragma unroll
            for (int at = 0; at < 4; at++) rows[at] = min(first + Factor::tile_row(at), n - 1) * n;
            const auto fetch = [&](int left) {
                const unsigned column = min(left + Factor::tile_column(), n - 1);
#pragma unroll
                for (int at = 0; at < 4; at++) next[at] = b[rows[at] + column];
            };
            fetch(0);
            typename Factor::Entries entries;
            Factor::for_entries(entries, [&](T &entry, int i, int j) {
                const unsigned row = band * BAND + i;
                entry = row < n && first + j < n ? a[row * n + first + j] : T{};
                add_square(squares[0], entry);
            });
            // Each square of B is counted by one warp, at the turn when it reads those rows.
#pragma unroll
            for (int at = 0; at < 8; at++) {
                const unsigned row = first + threadIdx.x % 32 / BAND + 2 * at,
                               column = band * BAND + threadIdx.x % BAND;
                add_square(squares[1], row < n && column < n ? b[row * n + column] : T{});
            }
            const Factor factor(entries);
            const auto take = [&](typename Factor::Tile &tile, int left) {
                Factor::split_tile(tile, next);
                fetch(left + BAND_TILE);
            };
            if (first == 0)
                factor.template multiply<true>(take, bands[band], bands.pitch, 0, bands.width);
            else
                factor.template multiply<false>(take, bands[band], bands.pitch, 0, bands.width);
        }
    }
}

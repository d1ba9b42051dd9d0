// Gauss-Jordan elimination with pivoting, a band at a time.
//
// Once some rows are reduced (panel.cuh), any others can take all of those steps at once on the
// tensor cores: they gain the product of their own entries in the pivots' columns and the reduced
// rows. So a band is reduced as two panels, each of which is applied to the other, and is then
// applied to the other bands. The next band goes first, and is reduced while the rest follow.
#pragma once

#include "kernels/dense/blocked/band_factor.cuh"
#include "kernels/dense/blocked/panel.cuh"

// The places of a band's pivots, read at once.
class BandPlaces {
  public:
    __device__ explicit BandPlaces(const unsigned char *places)
        : words_(*reinterpret_cast<const Pack<unsigned, BAND / 4> *>(places)) {}

    __device__ unsigned operator[](int row) const {
        return words_.at[row / 4] >> row % 4 * 8 & 0xFFU;
    }

  private:
    const Pack<unsigned, BAND / 4> words_;
};

// The rows' entries in the columns of SIDE pivots.
template <int SIDE, class T>
__device__ inline BandFactor<T, SIDE> factor_of(const T *rows, int pitch,
                                                const unsigned char *places) {
    typename BandFactor<T, SIDE>::Entries entries;
    BandFactor<T, SIDE>::for_entries(
        entries, [&](T &entry, int row, int step) { entry = rows[row * pitch + places[step]]; });
    return BandFactor<T, SIDE>(entries);
}

// The block's first `warps` apply SIDE reduced rows to as many others, each to its share of the
// columns. What they read must be ready, and what they write needs a barrier afterwards.
template <int SIDE, class T>
__device__ inline void apply_together(const BandShape<T> &shape, const T *reduced, T *rows,
                                      const unsigned char *places, int warps) {
    // Integers take far longer to divide.
    const int tiles = __fdividef(shape.width / BAND_TILE + warps - 0.5F, warps),
              share = tiles * BAND_TILE, left = warp_in_block() * share;
    const auto factor = factor_of<SIDE>(rows, shape.pitch, places);
    barrier_of_first<2>(warps);
    factor.multiply(reduced, rows, shape.pitch, left, min(left + share, shape.width));
}

// The block's first `warps` call it, which are at least the panel's.
template <class T, int COLUMNS>
__device__ inline void reduce_band(Panel<T, COLUMNS> &panel, const BandShape<T> &shape, T *band,
                                   int top, const Pivots<T> &pivots, int warps) {
#pragma unroll 1
    for (int first = 0;; first += PANEL) {
        T *const reduced = band + first * shape.pitch;
        if (warp_in_block() < panel.warps(shape)) panel.reduce(reduced, top + first, pivots);
        if (shape.n - top <= PANEL) return;
        barrier_of_first<2>(warps);
        apply_together<PANEL>(shape, reduced, band + (PANEL - first) * shape.pitch,
                              pivots.places + top + first, warps);
        if (first != 0) return;
        barrier_of_first<2>(warps);
    }
}

// The whole block calls it, once the panel's warps can see the first band, and it ends with a
// barrier. While each later band is reduced, one warp calls meanwhile(the band before).
//
// With INVERTS, and p and r the place and reciprocal of row q's pivot, element (place of row i, q)
// of the inverse is then r times the bands' element (i, p), to which 1 must first be added where
// i = q. Without, each band stays as it was when it was reduced.
template <bool INVERTS, int COLUMNS, class T, bool SPILLS, class Meanwhile>
__device__ inline void eliminate(const Bands<T, SPILLS> &bands,
                                 typename Panel<T, COLUMNS>::Shared &shared,
                                 const Pivots<T> &pivots, Meanwhile meanwhile) {
    const int warp = warp_in_block(), warps = blockDim.x / 32, pitch = bands.pitch;
    Panel<T, COLUMNS> panel(bands, shared);
    if (threadIdx.x < BAND) pivots.places[(bands.count - 1) * BAND + threadIdx.x] = 0; // padding
    __syncwarp();
    // Band k is reduced while `done` is applied.
    for (int k = 0, done = -1; k < bands.count + INVERTS; k++, done++) {
        const unsigned char *places = pivots.places + done * BAND;
        if (k > 0 && k < bands.count) {
            apply_together<BAND>(bands, bands[done], bands[k], places, warps);
            __syncthreads();
        }
        // The last warps take the other bands, and the first reduce band k. A small block does
        // both.
        const int behind = INVERTS ? max(done, 0) : 0,
                  others = k > 0 ? behind + max(0, bands.count - k - 1) : 0,
                  reducers = k < bands.count ? max(panel.warps(bands), warps - others) : 0,
                  first = reducers < warps ? reducers : 0;
        for (int i = warp - first; i >= 0 && i < others; i += warps - first) {
            T *const band = bands[i < behind ? i : k + 1 + i - behind];
            const auto factor = factor_of<BAND>(band, pitch, places);
            __syncwarp();
            factor.multiply(bands[done], band, pitch, 0, bands.width);
        }
        if (k > 0 && warp == (reducers > panel.warps(bands) ? reducers : warps) - 1)
            meanwhile(done);
        if (warp < reducers) reduce_band(panel, bands, bands[k], k * BAND, pivots, reducers);
        __syncthreads();
    }
}

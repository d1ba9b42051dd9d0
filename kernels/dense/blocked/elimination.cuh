// Gauss-Jordan elimination with pivoting, a band at a time. Its steps are those of
// kernels/dense/elimination.cuh: by columns, with nothing swapped or scaled.
//
// The band whose turn it is, the panel, is reduced by a thread for each column. Each of its rows is
// replaced by the multiples of that row's pivot column which the other columns have gained. Any
// other band then takes all 16 steps at once on the tensor cores: it gains the product of its own
// 16 pivot columns and the panel.
#pragma once

#include "kernels/dense/blocked/band_factor.cuh"
#include "kernels/warp.cuh"

constexpr int MOST_PANEL_WARPS = 8; // so that a column's number fits in a byte

// 1 / a without a branch, which would keep the compiler from overlapping it with other work. A
// double near the ends of the range gives no number or zero, either of which is doubted.
template <class T> __device__ inline T quick_reciprocal(T a) {
    if constexpr (sizeof(RealOf<T>) == 4) {
        return reciprocal(a);
    } else if constexpr (Parts<T>::COUNT == 2) {
        const double scale = scale_of(fmax(fabs(a.re), fabs(a.im)));
        a = a * scale;
        return conjugate(a) * (scale * quick_reciprocal(a.re * a.re + a.im * a.im));
    } else {
        double rough;
        asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(a));
        const double error = fma(-a, rough, 1.0);
        return fma(rough, fma(error, error, error), rough);
    }
}

// With SOLVES it also carries a row vector through the steps, and leaves finished bands behind.
template <class T, bool SOLVES> class BlockedElimination {
    static constexpr int ROWS = BAND + SOLVES, VECTOR = 16 / sizeof(T);
    static constexpr int PACKS = (ROWS + VECTOR - 1) / VECTOR;
    using Keys = unsigned[MOST_PANEL_WARPS];

    // The column that a warp proposes as the pivot's, with the reciprocal in place of the pivot.
    using Proposal = Pack<T, VECTOR>[PACKS];

  public:
    __host__ __device__ static int panel_warps(const BandShape<T> &shape) {
        return (shape.width + 31) / 32;
    }

    // A multiple of 16.
    __host__ __device__ static int shared_bytes(const BandShape<T> &shape) {
        return 2 * (sizeof(Keys) + panel_warps(shape) * sizeof(Proposal)) +
               shape.count * BAND * (sizeof(T) + 1);
    }

    __device__ BlockedElimination(const BandShape<T> &shape, unsigned char *shared)
        : keys_(reinterpret_cast<Keys *>(shared)),
          proposals_(reinterpret_cast<Proposal(*)[2]>(keys_ + 2)),
          reciprocals_(reinterpret_cast<T *>(proposals_ + panel_warps(shape))),
          places_(reinterpret_cast<unsigned char *>(reciprocals_ + shape.count * BAND)) {
        if (threadIdx.x < 2 * MOST_PANEL_WARPS) keys_[threadIdx.x % 2][threadIdx.x / 2] = 0;
    }

    // By row, once it is reduced: the column of its pivot, and the pivot's reciprocal.
    __device__ int place_of(int row) const { return places_[row]; }
    __device__ T reciprocal_of(int row) const { return reciprocals_[row]; }

    // It begins and ends with a barrier. Afterwards, with p = place_of(q) and r = reciprocal_of(q):
    // - element (place_of(i), q) of the inverse is r times the bands' element (i, p), to which 1
    //   must first be added where i = q;
    // - element q of the vector times the inverse is r times what thread p gets back for its
    //   element p of that vector, which is `carried`.
    template <bool SPILLS> __device__ T run(const Bands<T, SPILLS> &bands, T carried = {}) const {
        const int warp = threadIdx.x / 32, warps = blockDim.x / 32;
        bool is_unused = threadIdx.x < bands.n;
        __syncthreads();
        for (int k = 0; k < bands.count; k++) {
            if (warp < panel_warps(bands)) reduce_panel(bands, bands[k], k, is_unused, carried);
            __syncthreads();
            for (int other = (SOLVES ? k : 0) + warp; other < bands.count - 1; other += warps)
                update(bands, bands[k], k, bands[other + (other >= k)]);
            __syncthreads();
        }
        return carried;
    }

  private:
    // A register can be named only at compile time. So each step moves the rows up by one, and the
    // row to be cleared is always the first.
    __device__ void reduce_panel(const BandShape<T> &shape, T *panel, int k, bool &is_unused,
                                 T &carried) const {
        const unsigned column = threadIdx.x;
        const bool is_inside = column < shape.width;
        const int steps = min(BAND, shape.n - k * BAND), threads = 32 * panel_warps(shape);
        T rows[PACKS * VECTOR] = {};
#pragma unroll
        for (int i = 0; i < BAND; i++)
            if (is_inside) rows[i] = panel[i * shape.pitch + column];
        if constexpr (SOLVES) rows[BAND] = carried;

        propose(rows, is_unused, 0);
#pragma unroll 2
        for (int step = 0; step < steps; step++) {
            asm volatile("bar.sync 1, %0;" ::"r"(threads) : "memory");
            const unsigned place = best_place(step % 2);
            Proposal pivots;
#pragma unroll
            for (int i = 0; i < PACKS; i++) pivots[i] = proposals_[place / 32][step % 2][i];
            const T inverse = pivots[0].at[0],
                    multiple = either(column == place, T{}, rows[0] * -inverse);
#pragma unroll
            for (int i = 1; i < ROWS; i++) {
                T entry = rows[i];
                add_product(entry, pivots[i / VECTOR].at[i % VECTOR], multiple);
                rows[i < BAND ? i - 1 : i] = entry;
            }
            rows[BAND - 1] = multiple;
            if (column == place) {
                is_unused = false;
                places_[k * BAND + step] = place;
                reciprocals_[k * BAND + step] = inverse;
            }
            propose(rows, is_unused, (step + 1) % 2); // the last one is ignored
        }

        if constexpr (SOLVES) carried = rows[BAND];
#pragma unroll
        for (int i = 0; i < BAND; i++)
            if (is_inside) panel[(i + steps) % BAND * shape.pitch + column] = rows[i];
    }

    // Each warp offers its best column whole, so that a step needs only one barrier.
    __device__ void propose(const T (&rows)[PACKS * VECTOR], bool is_unused, int turn) const {
        // A key is a magnitude's leading bits, then a one, then the column.
        const unsigned column = threadIdx.x,
                       key = (is_unused ? (high_bits(magnitude(rows[0])) & ~0xFFU) | 0x100U : 0) |
                             column;
        const unsigned best = max_over_lanes<32>(key);
        Proposal own;
#pragma unroll
        for (int i = 1; i < PACKS * VECTOR; i++) own[i / VECTOR].at[i % VECTOR] = rows[i];
        own[0].at[0] = quick_reciprocal(rows[0]);
        if (key != best) return;
        keys_[turn][column / 32] = key;
#pragma unroll
        for (int i = 0; i < PACKS; i++) proposals_[column / 32][turn][i] = own[i];
    }

    __device__ unsigned best_place(int turn) const {
        unsigned best = 0;
#pragma unroll
        for (int i = 0; i < MOST_PANEL_WARPS / 4; i++) {
            const auto keys = reinterpret_cast<const Pack<unsigned, 4> *>(keys_[turn])[i];
            best = max(best, max(max(keys.at[0], keys.at[1]), max(keys.at[2], keys.at[3])));
        }
        return best & 0xFFU;
    }

    __device__ void update(const BandShape<T> &shape, const T *panel, int k, T *band) const {
        const BandFactor<T> factor([&](int row, int step) {
            const int done = k * BAND + step;
            return done < shape.n ? band[row * shape.pitch + places_[done]] : T{};
        });
        __syncwarp();
        factor.multiply(shape, panel, band, false);
    }

    Keys *const keys_;              // by turn
    Proposal (*const proposals_)[2]; // by warp and turn
    T *const reciprocals_;
    unsigned char *const places_;
};

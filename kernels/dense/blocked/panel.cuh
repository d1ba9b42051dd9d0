// The steps of Gauss-Jordan elimination on a panel of 8 rows, which a few warps hold in registers.
// They are those of kernels/dense/elimination.cuh: by columns, with nothing swapped or scaled. Each
// row is replaced by the multiples of its pivot's column that the other columns have gained.
//
// Most of a step's time goes in passing the pivot's column through shared memory, which every warp
// pays for. So a lane holds several COLUMNS, and one warp takes the whole panel where it can. A
// wider one goes to several warps, with two columns to a lane.
#pragma once

#include "kernels/dense/blocked/bands.cuh"
#include "kernels/warp.cuh"

constexpr int PANEL = 8;

// 1 / a without a branch, which would keep the compiler from overlapping it with other work. A
// number near the ends of the range gives no number or zero, either of which is doubted.
__device__ inline float quick_reciprocal(float a) {
    float rough;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(rough) : "f"(a));
    return fmaf(rough, fmaf(-a, rough, 1), rough);
}
__device__ inline double quick_reciprocal(double a) {
    double rough;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(a));
    const double error = fma(-a, rough, 1.0);
    return fma(rough, fma(error, error, error), rough);
}
template <class R> __device__ inline Complex<R> quick_reciprocal(Complex<R> a) {
    const R scale = scale_of(magnitude(a)); // or the square could overflow
    a = a * scale;
    return conjugate(a) * (scale * quick_reciprocal(a.re * a.re + a.im * a.im));
}

// By row, once it is reduced: the column of its pivot, and the pivot's reciprocal.
template <class T> struct Pivots {
    T *reciprocals;
    unsigned char *places;
};

template <class T, int COLUMNS> class Panel {
    static constexpr int VECTOR = 16 / sizeof(T), PACKS = PANEL / VECTOR;
    using Rows = T[COLUMNS][PANEL];

    struct Proposal {
        Pack<T, VECTOR> column[PACKS];
        T reciprocal; // of its first entry
    };

  public:
    static constexpr int WARP_COLUMNS = 32 * COLUMNS, MOST_WARPS = 4;

    // Each warp proposes its best column whole, so that a step needs only one barrier. There are
    // two of everything, used in turn.
    struct alignas(16) Shared {
        Pack<unsigned, MOST_WARPS> keys[2];
        Proposal proposals[2][MOST_WARPS];
    };

    __host__ __device__ static int warps(const BandShape<T> &shape) {
        return (shape.width + WARP_COLUMNS - 1) / WARP_COLUMNS;
    }

    // The whole block makes one for each matrix.
    __device__ Panel(const BandShape<T> &shape, Shared &shared) : shape_(shape), shared_(shared) {
        if (threadIdx.x < 2 * MOST_WARPS && threadIdx.x / 2 >= warps(shape))
            shared.keys[threadIdx.x % 2].at[threadIdx.x / 2] = 0;
#pragma unroll
        for (int j = 0; j < COLUMNS; j++) unused_[j] = column(j) < shape.n ? SIZE_BITS : 0;
    }

    // The panel's warps call it, which are the block's first. `panel` holds the matrix's rows from
    // `top`.
    __device__ void reduce(T *panel, int top, const Pivots<T> &pivots) {
        const unsigned steps = min(PANEL, shape_.n - top), pitch = shape_.pitch;
        Rows rows;
#pragma unroll
        for (int j = 0; j < COLUMNS; j++)
#pragma unroll
            for (int i = 0; i < PANEL; i++)
                rows[j][i] = panel[i * pitch + min(column(j), shape_.width - 1)];
        if (COLUMNS != 2 || warps(shape_) == 1)
            take_steps<true>(rows, top, steps, pivots);
        else
            take_steps<false>(rows, top, steps, pivots);
#pragma unroll
        for (int i = 0; i < PANEL; i++) {
            T *const row = panel + (i + steps) % PANEL * pitch + column(0);
#pragma unroll
            for (int j = 0; j < COLUMNS; j++)
                if (column(j) < shape_.width) row[32 * j] = rows[j][i];
        }
    }

  private:
    // A key has these bits of a magnitude, the last always set, and then the column's number. That
    // of a used column has only the number.
    static constexpr unsigned SIZE_BITS = ~0xFFU, LAST_SIZE_BIT = 0x100U;

    struct Search {
        unsigned keys[COLUMNS], own, best; // `own` is the lane's best, and `best` the warp's
        T reciprocal;                      // of the entry that has `own`
    };

    __device__ static unsigned column(int j) {
        return threadIdx.x / 32 * WARP_COLUMNS + 32 * j + threadIdx.x % 32;
    }

    // A register can be named only at compile time. So each step moves the rows up by one, and the
    // row to be cleared is always the first.
    template <bool IS_ALONE>
    __device__ void take_steps(Rows &rows, int top, unsigned steps, const Pivots<T> &pivots) {
        unsigned kept_place = 0; // thread i keeps the pivot of step i
        T kept_reciprocal = {};
        Search found = search(rows);
#pragma unroll 1
        for (unsigned step = 0; step < steps; step++) {
            const unsigned place = agree<IS_ALONE>(rows, found, step % 2);
            const Proposal chosen =
                shared_.proposals[step % 2][IS_ALONE ? 0 : place / WARP_COLUMNS];
            if (threadIdx.x == step) kept_place = place, kept_reciprocal = chosen.reciprocal;
            T multiples[COLUMNS];
#pragma unroll
            for (int j = 0; j < COLUMNS; j++) {
                multiples[j] = rows[j][0] * -chosen.reciprocal;
                if (column(j) == place) multiples[j] = T{}, unused_[j] = 0;
            }
#pragma unroll
            for (int i = 1; i < PANEL; i++) {
#pragma unroll
                for (int j = 0; j < COLUMNS; j++) {
                    rows[j][i - 1] = rows[j][i];
                    add_product(rows[j][i - 1], chosen.column[i / VECTOR].at[i % VECTOR],
                                multiples[j]);
                }
                if (i == 1) found = search(rows); // the other rows fill its waits
            }
#pragma unroll
            for (int j = 0; j < COLUMNS; j++) rows[j][PANEL - 1] = multiples[j];
        }
        if (threadIdx.x < steps) {
            pivots.places[top + threadIdx.x] = kept_place;
            pivots.reciprocals[top + threadIdx.x] = kept_reciprocal;
        }
    }

    __device__ Search search(const Rows &rows) const {
        Search found;
        T pivot = rows[0][0];
#pragma unroll
        for (int j = 0; j < COLUMNS; j++) {
            found.keys[j] =
                ((high_bits(magnitude(rows[j][0])) | LAST_SIZE_BIT) & unused_[j]) | column(j);
            if (j > 0) pivot = either(found.keys[j] > found.own, rows[j][0], pivot);
            found.own = j > 0 ? max(found.own, found.keys[j]) : found.keys[j];
        }
        found.best = max_over_lanes<32>(found.own);
        found.reciprocal = quick_reciprocal(pivot); // while the winner is being found
        return found;
    }

    // Makes the warp's proposal, and returns the column of the best one.
    template <bool IS_ALONE>
    __device__ unsigned agree(const Rows &rows, const Search &found, unsigned turn) const {
        Proposal &proposal = shared_.proposals[turn][IS_ALONE ? 0 : threadIdx.x / 32];
        unsigned best = found.best;
#pragma unroll
        for (int j = 0; j < COLUMNS; j++) {
#pragma unroll
            for (int at = 0; at < PACKS; at++) {
                Pack<T, VECTOR> pack;
#pragma unroll
                for (int i = 0; i < VECTOR; i++) pack.at[i] = rows[j][at * VECTOR + i];
                if (found.keys[j] == best) proposal.column[at] = pack;
            }
        }
        if (found.own == best) proposal.reciprocal = found.reciprocal;
        if constexpr (IS_ALONE) {
            __syncwarp();
        } else {
            if (found.own == best) shared_.keys[turn].at[threadIdx.x / 32] = best;
            barrier_of_first<1>(warps(shape_));
            const Pack<unsigned, MOST_WARPS> keys = shared_.keys[turn];
#pragma unroll
            for (int i = 0; i < MOST_WARPS; i++) best = max(best, keys.at[i]);
        }
        return best & ~SIZE_BITS;
    }

    const BandShape<T> shape_;
    Shared &shared_;
    unsigned unused_[COLUMNS]; // SIZE_BITS, or zero once the column has held a pivot
};

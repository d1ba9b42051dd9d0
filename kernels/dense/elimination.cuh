// Gauss-Jordan elimination with pivoting, on a matrix held in a group's registers.
//
// It works by columns: step k takes the largest entry of row k that is in an unused column, and
// adds multiples of that column to the others to clear the rest of the row. Nothing is swapped or
// scaled; the pivots are recorded. A row lies in one warp, so its search needs no barrier, and
// every warp holds its own part of the pivot column, so that needs none either. That leaves one
// barrier a step, to publish the multiples.
#pragma once

#include "kernels/dense/tiling.cuh"
#include "kernels/warp.cuh"

// A column is known here by its place: j * ACROSS + lane, for a thread's column j.
template <class T, class L> class Elimination {
  public:
    struct Shared {
        T multiples[2][L::TILE];
        T reciprocal[L::TILE];           // by place: of the pivot taken there
        unsigned char step_of[L::TILE];  // by place: the row that took it
        unsigned char place_of[L::TILE]; // by row
    };
    using Row = T[L::COLUMNS];

    __device__ Elimination(Shared &shared, int n, unsigned thread)
        : shared_(shared), n_(n), thread_(thread) {
#pragma unroll
        for (int j = 0; j < L::COLUMNS; j++) used_ |= (L::column_of(thread, j) >= n) << j;
    }

    __device__ int place(int j) const { return j * L::ACROSS + thread_ % L::ACROSS; }

    // Replaces A by the operations that reduced it. Element (i, j) of that, times reciprocal[place
    // j], is the inverse's element in row place_of[i] and column step_of[place j].
    __device__ void invert(Row (&a)[L::ROWS]) {
        Row unused;
        sweep<0, true>(a, unused, false);
    }

    // Applies the operations to a row that the last warp carries, and leaves `a` meaningless.
    // Element j of it, times reciprocal[place j], is then element step_of[place j] of row A^-1.
    __device__ void solve(Row (&a)[L::ROWS], Row &row) { sweep<0, false>(a, row, carries_row()); }

    __device__ bool carries_row() const { return L::THREADS <= 32 || thread_ >= L::THREADS - 32; }

  private:
    static_assert(L::TILE <= 128, "a place must fit in 7 bits");
    static constexpr bool SHARES_WARP = L::THREADS < 32;

    // A register can be named only at compile time, so each of a thread's rows has its own copy of
    // the loop.
    template <int I, bool INVERTS>
    __device__ void sweep(Row (&a)[L::ROWS], Row &row, bool carries) {
        const int steps = min(L::DOWN, n_ - I * L::DOWN);
#pragma unroll 1
        for (int owner = 0; owner < steps; owner++) {
            const int k = I * L::DOWN + owner;
            if (L::THREADS <= 32 || thread_ / 32 == owner / (32 / L::ACROSS))
                publish<INVERTS>(a[I], k, thread_ / L::ACROSS == owner);
            L::barrier();
            update<INVERTS ? 0 : I>(a, row, carries, k);
        }
        if constexpr (I + 1 < L::ROWS) sweep<I + 1, INVERTS>(a, row, carries);
    }

    // The whole warp comes here, and the lanes that own row k do the work.
    template <bool INVERTS> __device__ void publish(Row &entries, int k, bool owns) {
        // A key is a magnitude's leading bits, then a one, then the place.
        unsigned best = 0;
        T pivot = entries[0];
#pragma unroll
        for (int j = 0; j < L::COLUMNS; j++) {
            const unsigned key =
                used_ >> j & 1 ? 0 : (high_bits(magnitude(entries[j])) & ~0xFFU) | 0x80U | place(j);
            if (key > best) pivot = entries[j];
            best = max(best, key);
        }
        // Each lane inverts its own best while the winner is being found. The others take 1, since
        // inverting a zero would send the warp down a slow path.
        const T own = reciprocal(owns && best ? pivot : T{1});
        const int chosen =
            max_over_lanes < SHARES_WARP ? L::ACROSS : 32 > (owns ? best : 0) & 0x7FU;
        const T inverse = from_lane<L::ACROSS>(own, chosen);
        if (!owns) return;
#pragma unroll
        for (int j = 0; j < L::COLUMNS; j++) {
            shared_.multiples[k % 2][place(j)] = place(j) == chosen ? T{} : entries[j] * -inverse;
            if constexpr (INVERTS) entries[j] = place(j) == chosen ? T{1} : T{};
        }
        if (thread_ % L::ACROSS != 0) return;
        shared_.reciprocal[chosen] = inverse;
        shared_.step_of[chosen] = k;
        shared_.place_of[k] = chosen;
    }

    // Gives each thread the pivot column's entries in its own rows. The column is j, within [LOW,
    // HIGH).
    template <int LOW, int HIGH, int FIRST, int COUNT>
    __device__ static void gather(const Row *rows, int j, int lane, T (&column)[COUNT]) {
        if constexpr (SHARES_WARP) {
            // The warp's groups have different pivots, so it selects instead of branching.
#pragma unroll
            for (int i = FIRST; i < COUNT; i++) {
                column[i] = rows[i][0];
#pragma unroll
                for (int other = 1; other < L::COLUMNS; other++)
                    column[i] = j == other ? rows[i][other] : column[i];
                column[i] = from_lane<L::ACROSS>(column[i], lane);
            }
        } else if constexpr (LOW + 1 == HIGH) {
#pragma unroll
            for (int i = FIRST; i < COUNT; i++)
                column[i] = from_lane<L::ACROSS>(rows[i][LOW], lane);
        } else if (j < (LOW + HIGH) / 2) {
            gather<LOW, (LOW + HIGH) / 2, FIRST>(rows, j, lane, column);
        } else {
            gather<(LOW + HIGH) / 2, HIGH, FIRST>(rows, j, lane, column);
        }
    }

    template <int FIRST, int COUNT>
    __device__ static void add_multiples(Row *rows, const Row &multiples, unsigned chosen) {
        T column[COUNT];
        gather<0, L::COLUMNS, FIRST>(rows, chosen / L::ACROSS, chosen, column);
#pragma unroll
        for (int i = FIRST; i < COUNT; i++)
#pragma unroll
            for (int j = 0; j < L::COLUMNS; j++) add_product(rows[i][j], column[i], multiples[j]);
    }

    // Rows before FIRST are finished.
    template <int FIRST> __device__ void update(Row (&a)[L::ROWS], Row &row, bool carries, int k) {
        const unsigned chosen = shared_.place_of[k];
        Row multiples;
#pragma unroll
        for (int j = 0; j < L::COLUMNS; j++) multiples[j] = shared_.multiples[k % 2][place(j)];
        used_ |= (chosen % L::ACROSS == thread_ % L::ACROSS) << (chosen / L::ACROSS);
        add_multiples<FIRST, L::ROWS>(a, multiples, chosen);
        if (carries) add_multiples<0, 1>(&row, multiples, chosen);
    }

    Shared &shared_;
    const int n_;
    const unsigned thread_;
    unsigned used_ = 0; // a bit for each of the thread's columns
};

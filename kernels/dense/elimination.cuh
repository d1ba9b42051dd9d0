// Gauss-Jordan elimination with pivoting, on a matrix held in a group's registers.
//
// It works by columns: step k takes the largest entry of row k that is in an unused column, and
// adds multiples of that column to the others to clear the rest of the row. Nothing is swapped or
// scaled; the pivots are recorded. A row lies in one warp, so its search needs no barrier, and
// every warp holds its own part of the pivot column, so that needs none either. That leaves one
// barrier a step.
//
// The search is a long chain of dependent instructions that the rest of the group waits for. Only
// other groups on the multiprocessor can fill that time, so tilings with few threads and many
// registers do best.
#pragma once

#include "kernels/dense/tiling.cuh"
#include "kernels/warp.cuh"

template <class T, class L>
constexpr int SOLVE_REGISTERS = TILE_REGISTERS<T, L> + (L::ROWS + L::COLUMNS) * sizeof(T) / 4 + 24;

// A column is known here by its place: j * ACROSS + lane, for a thread's column j.
template <class T, class L> class Elimination {
  public:
    struct alignas(16) Shared {
        T columns[L::DOWN]
                 [(L::ROWS + 3) / 4 * 4 + 4]; // the pivot column, as each row of threads needs it
        T multiples[2][L::TILE];
        T carried[2][L::TILE];
        T reciprocal[L::TILE];           // by row: of its pivot
        unsigned char row_of[L::TILE];   // by place: the row whose pivot is there
        unsigned char place_of[L::TILE]; // by row: of its pivot
    };
    using Row = T[L::COLUMNS];

    // A thread's elements of a row vector: those in the places that for_carried gives.
    using Carried = T[ceil_div(L::TILE, L::THREADS)];

    // Calls visit(index, place) for each.
    template <class Visit> __device__ static void for_carried(unsigned thread, Visit visit) {
#pragma unroll
        for (int c = 0; c * L::THREADS < L::TILE; c++)
            if (const unsigned place = c * L::THREADS + thread; place < L::TILE) visit(c, place);
    }

    __device__ Elimination(Shared &shared, int n, unsigned thread)
        : shared_(shared), n_(n), thread_(thread) {
#pragma unroll
        for (int j = 0; j < L::COLUMNS; j++) unused_ |= (L::column_of(thread, j) < n) << j;
    }

    // Replaces A by the operations that reduced it. Its element in row i and place p, times
    // reciprocal[row_of[p]], is the inverse's element in row place_of[i] and column row_of[p].
    __device__ void invert(Row (&a)[L::ROWS]) {
        sweep<0, true>(a);
        const Update last = fetch<0>(a, n_ - 1);
#pragma unroll
        for (int i = 0; i < L::ROWS; i++) last.apply(a, i);
    }

    // Applies the operations to a row vector, in place. Its element in place p, times
    // reciprocal[row_of[p]], is then element row_of[p] of that vector times the inverse.
    __device__ void solve(Row (&a)[L::ROWS], Carried &carried) {
        for_carried(thread_, [&](int c, int) { carried_[c] = carried[c]; });
        sweep<0, false>(a);
        carry(n_ - 1);
        for_carried(thread_, [&](int c, int) { carried[c] = carried_[c]; });
    }

  private:
    static_assert(L::TILE <= 128, "a place fits in 7 bits");

    // A thread's share of one step.
    struct Update {
        T column[L::ROWS];
        Row multiples;

        __device__ void apply(Row (&a)[L::ROWS], int i) const {
#pragma unroll
            for (int j = 0; j < L::COLUMNS; j++) add_product(a[i][j], column[i], multiples[j]);
        }
    };

    __device__ int place(int j) const { return j * L::ACROSS + thread_ % L::ACROSS; }

    // Finishes step k - 1 and chooses pivot k, for each row k that the threads hold as their row I.
    // A register can be named only at compile time, so each I has its own copy of the loop. A solve
    // leaves finished rows behind.
    template <int I, bool INVERTS> __device__ void sweep(Row (&a)[L::ROWS]) {
        constexpr int FIRST = INVERTS ? 0 : I;
        const int end = min((I + 1) * L::DOWN, n_);
        if constexpr (I == 0) {
            choose<INVERTS>(a[0], 0, 0);
            L::barrier();
        }
#pragma unroll 1
        for (int k = I == 0 ? 1 : I * L::DOWN; k < end; k++) {
            const Update update = fetch<FIRST>(a, k - 1);
            if constexpr (!INVERTS) carry(k - 1);
            update.apply(a, I);
            choose<INVERTS>(a[I], I, k);
#pragma unroll
            for (int i = FIRST; i < L::ROWS; i++)
                if (i != I) update.apply(a, i);
            L::barrier();
        }
        if constexpr (I + 1 < L::ROWS) sweep<I + 1, INVERTS>(a);
    }

    template <bool INVERTS> __device__ void choose(Row &entries, int i, int k) {
        if constexpr (!INVERTS)
            for_carried(thread_, [&](int c, int p) { shared_.carried[k % 2][p] = carried_[c]; });
        const bool owns = L::DOWN == 1 || L::row_of(thread_, i) == k;
        if (L::THREADS <= 32 || __any_sync(~0U, owns)) publish<INVERTS>(entries, k, owns);
    }

    // The whole warp comes here, and the lanes that own row k do the work.
    template <bool INVERTS> __device__ void publish(Row &entries, int k, bool owns) {
        // A key is a magnitude's leading bits, then a one, then the place.
        unsigned best = 0;
        T pivot = entries[0];
#pragma unroll
        for (int j = 0; j < L::COLUMNS; j++) {
            const unsigned key =
                unused_ >> j & 1 ? (high_bits(magnitude(entries[j])) & ~0xFFU) | (0x80U + place(j))
                                 : 0;
            pivot = either(key > best, entries[j], pivot);
            best = max(best, key);
        }
        // Each lane inverts its own best while the winner is being found. The others take 1, since
        // dividing by zero would send the warp down a slow path.
        const unsigned chosen =
            max_over_lanes<(L::THREADS < 32 ? L::ACROSS : 32)>(owns ? best : 0) & 0x7FU;
        const T inverse =
            from_lane<L::ACROSS>(reciprocal(either(owns && best, pivot, T{1})), chosen);
        if (!owns) return;
#pragma unroll
        for (int j = 0; j < L::COLUMNS; j++) {
            shared_.multiples[k % 2][place(j)] = entries[j] * -inverse;
            if constexpr (INVERTS) entries[j] = T{place(j) == chosen ? RealOf<T>{1} : 0};
        }
        if (chosen % L::ACROSS != thread_ % L::ACROSS) return;
        shared_.multiples[k % 2][chosen] = T{};
        shared_.reciprocal[k] = inverse;
        shared_.row_of[chosen] = k;
        shared_.place_of[k] = chosen;
    }

    template <int FIRST> __device__ Update fetch(const Row (&a)[L::ROWS], int k) {
        const unsigned chosen = shared_.place_of[k];
        Update update;
#pragma unroll
        for (int j = 0; j < L::COLUMNS; j++)
            update.multiples[j] = shared_.multiples[k % 2][place(j)];
        unused_ &= ~((chosen % L::ACROSS == thread_ % L::ACROSS) << (chosen / L::ACROSS));
        if constexpr (L::COLUMNS == 1) {
#pragma unroll
            for (int i = FIRST; i < L::ROWS; i++)
                update.column[i] = from_lane<L::ACROSS>(a[i][0], chosen);
        } else {
            T *column = shared_.columns[thread_ / L::ACROSS];
#pragma unroll
            for (int j = 0; j < L::COLUMNS; j++)
#pragma unroll
                for (int i = FIRST; i < L::ROWS; i++)
                    if (place(j) == chosen) column[i] = a[i][j];
            __syncwarp();
#pragma unroll
            for (int i = FIRST; i < L::ROWS; i++) update.column[i] = column[i];
        }
        return update;
    }

    __device__ void carry(int k) {
        for_carried(thread_, [&](int c, int p) {
            add_product(carried_[c], shared_.carried[k % 2][shared_.place_of[k]],
                        shared_.multiples[k % 2][p]);
        });
    }

    Shared &shared_;
    const int n_;
    const unsigned thread_;
    unsigned unused_ = 0; // a bit for each of the thread's columns
    Carried carried_ = {};
};

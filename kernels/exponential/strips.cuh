// N x N matrices of doubles that a block holds on the chip, and their products on the tensor cores.
//
// Each warp has a strip of 16 rows in its registers, laid out as mma's results are. With the terms
// of a product taken in the order 0, 2, 4, 6, 1, 3, 5, 7, that is also the layout of mma's left
// operand. So a result becomes the next left factor without leaving its threads, and only a right
// factor has to pass through shared memory.
#pragma once

#include "kernels/distinct.cuh"
#include "kernels/lane_sums.cuh"
#include "kernels/mma.cuh"

// A matrix in memory is made of 8 x 8 tiles. A tile is stored by columns, so that one load gives a
// lane its two terms of a right factor. The XOR spreads a strip's accesses over all the banks.
__device__ inline unsigned place_in_tile(unsigned row, unsigned column) {
    return (8 * column + row) ^ (column / 2 * 4);
}

// A sum of squares in four parts, so that an addition need not wait for the one before.
class SquareSum {
    double parts_[4] = {};

  public:
    __device__ void add(int part, double value) { parts_[part] += value * value; }
    __device__ double total() const { return (parts_[0] + parts_[1]) + (parts_[2] + parts_[3]); }
};

template <int N> struct Strip {
    static constexpr int TILES = N / 8, WARPS = N / 16;

    // Element i of a tile is in row first_row() + i / 2 * 8, and column first_column() + i % 2.
    double at[TILES][4];

    __device__ static int first_row() { return threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4; }
    __device__ static int first_column() { return threadIdx.x % 4 * 2; }

    // Where that element is in a stored matrix.
    __device__ static ptrdiff_t place(int tile, int i) {
        const ptrdiff_t first =
            threadIdx.x / 32 * 16 * N + place_in_tile(threadIdx.x % 32 / 4, first_column() + i % 2);
        return first + (i / 2 * TILES + tile) * 64;
    }

    // Calls visit(element, place) for each of the thread's elements.
    template <class Visit> __device__ void each(Visit visit) {
#pragma unroll
        for (int tile = 0; tile < TILES; tile++)
#pragma unroll
            for (int i = 0; i < 4; i++) visit(at[tile][i], place(tile, i));
    }

    // Whether that element is on the diagonal of the leading n x n matrix.
    __device__ static bool is_on_diagonal(int n, int tile, int i) {
        const int row = first_row() + i / 2 * 8;
        return tile % 2 == i / 2 && (row < n ? row - first_column() : -1) == 8 * tile + i % 2;
    }

    // Calls visit(element) for those that are.
    template <class Visit> __device__ void each_on_diagonal(int n, Visit visit) {
#pragma unroll
        for (int tile = 0; tile < TILES; tile++)
#pragma unroll
            for (int i = 0; i < 4; i++)
                if (is_on_diagonal(n, tile, i)) visit(at[tile][i]);
    }

    // The thread's part of the trace. It has at most one such element in each of its two rows.
    __device__ double trace(int n) const {
        double found[2] = {};
#pragma unroll
        for (int i = 0; i < 4 * TILES; i++)
            if (is_on_diagonal(n, i / 4, i % 4)) found[i % 4 / 2] = at[i / 4][i % 4];
        return found[0] + found[1];
    }

    __device__ void add_to_diagonal(int n, double value) {
        each_on_diagonal(n, [=](double &element) { element += value; });
    }

    __device__ void scale(double factor) {
        each([=](double &element, ptrdiff_t) { element *= factor; });
    }

    __device__ void clear() {
        each([](double &element, ptrdiff_t) { element = 0; });
    }

    __device__ void store(double *matrix) {
        each([=](double &element, ptrdiff_t place) { matrix[place] = element; });
    }

    // For a copy that only this thread reads again, in the order that is quickest in global memory.
    __device__ void set_aside(double2 *room) const {
#pragma unroll
        for (int i = 0; i < 2 * TILES; i++)
            room[i * 32 * WARPS + threadIdx.x] = {at[i / 2][i % 2 * 2], at[i / 2][i % 2 * 2 + 1]};
    }

    __device__ static double aside(const double2 *room, int tile, int i) {
        const double2 pair = room[(2 * tile + i / 2) * 32 * WARPS + threadIdx.x];
        return i % 2 ? pair.y : pair.x;
    }

    // The thread's part of the squared Frobenius norm.
    __device__ double squares() const {
        SquareSum sum;
#pragma unroll
        for (int i = 0; i < 4 * TILES; i++) sum.add(i % 4, at[i / 4][i % 4]);
        return sum.total();
    }

    // From a packed n x n matrix, with zeros around it.
    template <class T> __device__ void read(const T *matrix, int n) {
        clear();
        each_run(matrix, n, [](double *elements, auto *from) {
            const auto run = *from;
#pragma unroll
            for (int i = 0; i < run.LENGTH; i++) elements[i] = run.at[i];
        });
    }

    template <class T> __device__ void write(T *matrix, int n) {
        each_run(matrix, n, [](double *elements, auto *to) {
            std::remove_pointer_t<decltype(to)> run;
#pragma unroll
            for (int i = 0; i < run.LENGTH; i++) run.at[i] = static_cast<T>(elements[i]);
            *to = run;
        });
    }

    // The lane's share of a right factor, for terms 8 k to 8 k + 7 of a tile of the product.
    __device__ static double2 terms_of(const double *right, int k, int tile) {
        return reinterpret_cast<const double2 *>(
            right + place_in_tile(first_column(), threadIdx.x % 32 / 4))[4 * N * k + 32 * tile];
    }

    // Adds them. `left` is tile k of the left factor's strip.
    __device__ void add_terms(int tile, const double (&left)[4], double2 terms) {
        mma(at[tile], {left[0], left[2], left[1], left[3]}, {terms.x, terms.y});
    }

  private:
    template <class T, int COUNT> struct alignas(COUNT * sizeof(T)) Run {
        static constexpr int LENGTH = COUNT;
        T at[COUNT];
    };

    template <int LENGTH, bool IS_FULL, class T, class Visit>
    __device__ void each_run_of(T *matrix, int n, Visit visit) {
        using Packed = Run<std::remove_const_t<T>, LENGTH>;
        using Pointer = std::conditional_t<std::is_const_v<T>, const Packed *, Packed *>;
#pragma unroll
        for (int half = 0; half < 2; half++) {
            const int row = first_row() + 8 * half, room = row < n ? n - first_column() : 0;
            T *start = matrix + row * n + first_column();
#pragma unroll
            for (int tile = 0; tile < TILES; tile++)
#pragma unroll
                for (int i = 0; i < 2; i += LENGTH)
                    if (IS_FULL || 8 * tile + i < room)
                        visit(&at[tile][2 * half + i],
                              reinterpret_cast<Pointer>(start + 8 * tile + i));
        }
    }

    // Pairs the thread's elements with those of a packed matrix, two at once where they are
    // aligned.
    template <class T, class Visit> __device__ void each_run(T *matrix, int n, Visit visit) {
        if (n % 2 != 0 || reinterpret_cast<uintptr_t>(matrix) % (2 * sizeof(T)) != 0)
            each_run_of<1, false>(matrix, n, visit);
        else if (n < N)
            each_run_of<2, false>(matrix, n, visit);
        else
            each_run_of<2, true>(matrix, N, visit);
    }
};

// The left factor of a product, where a thread has the registers for two strips.
template <int N> class HeldFactor {
    Strip<N> held_;

  public:
    __device__ explicit HeldFactor(double *) {}

    // `stored` is a copy of x in memory, if there is one.
    __device__ void take(Strip<N> &x, const double * = nullptr) {
        held_ = x;
        // mma wants these in another order of registers. After a plain copy, the compiler would
        // reorder them again for each mma.
        held_.each([](double &element, ptrdiff_t) { element = distinct(element); });
    }

    __device__ double &at(int tile, int i) { return held_.at[tile][i]; }

    // sum += this times `right`, which is in shared memory. It calls finish(tile, i) for each
    // element once that is complete, while later ones are not: so that must not write to `right`.
    // Work that is left until after a product idles the tensor cores, even with another block at
    // hand, since that block's FP64 arithmetic waits for the product too.
    template <class Finish>
    __device__ void multiply(const double *right, Strip<N> &sum, Finish finish) const {
        constexpr int TILES = Strip<N>::TILES, PAIR = 2 * TILES, STEPS = TILES * TILES, AHEAD = 4;
        // Two tiles take turns, since each mma must wait for the one before on its tile.
        const auto tile_of = [](int step) { return step / PAIR * 2 + step % 2; };
        double2 terms[AHEAD];
#pragma unroll
        for (int step = -AHEAD; step < STEPS; step++) {
            if (step >= 0)
                sum.add_terms(tile_of(step), held_.at[step % PAIR / 2], terms[step % AHEAD]);
            const int later = step + AHEAD;
            if (later < STEPS)
                terms[later % AHEAD] = sum.terms_of(right, later % PAIR / 2, tile_of(later));
            if (step < PAIR) continue;
#pragma unroll
            for (int i = 0; i < 8; i++)
                if (step % PAIR == (i + 1) * PAIR / 8 - 1)
                    finish(step / PAIR * 2 - 2 + i / 4, i % 4);
        }
#pragma unroll
        for (int i = 0; i < 8; i++) finish(TILES - 2 + i / 4, i % 4);
    }

    __device__ void multiply(const double *right, Strip<N> &sum) const {
        multiply(right, sum, [](int, int) {});
    }
};

// The same, where it has to wait in memory.
template <int N> class StoredFactor {
    double *const room_;
    const double *stored_ = nullptr;

  public:
    __device__ explicit StoredFactor(double *room) : room_(room) {}

    __device__ void take(Strip<N> &x, const double *stored = nullptr) {
        if (!stored) x.store(room_);
        stored_ = stored ? stored : room_;
    }

    // Here `finish` comes after the whole block's product, and may write to `right`.
    template <class Finish>
    __device__ void multiply(const double *right, Strip<N> &sum, Finish finish) const {
        multiply(right, sum);
        __syncthreads();
#pragma unroll
        for (int i = 0; i < 4 * Strip<N>::TILES; i++) finish(i / 4, i % 4);
    }

    __device__ void multiply(const double *right, Strip<N> &sum) const {
        double next[4];
#pragma unroll
        for (int i = 0; i < 4; i++) next[i] = stored_[Strip<N>::place(0, i)];
#pragma unroll 1
        for (int k = 0; k < Strip<N>::TILES; k++) {
            const double left[4] = {next[0], next[1], next[2], next[3]};
#pragma unroll
            for (int i = 0; i < 4; i++)
                next[i] = stored_[Strip<N>::place(min(k + 1, Strip<N>::TILES - 1), i)];
#pragma unroll
            for (int tile = 0; tile < Strip<N>::TILES; tile++)
                sum.add_terms(tile, left, sum.terms_of(right, k, tile));
        }
    }
};

// Sums each value over the block, to the same bits in every thread. It is a barrier too. Another
// must come before the next call with as many values.
template <int WARPS, int COUNT> __device__ inline void sum_over_strips(double (&values)[COUNT]) {
    __shared__ double parts[WARPS][COUNT];
    const unsigned lane = threadIdx.x % 32;
    double sum = sum_to_each_lane(values, lane);
    if (WARPS > 1 && lane < COUNT) parts[threadIdx.x / 32][lane] = sum;
    __syncthreads();
    if (WARPS > 1) {
        sum = parts[0][lane % COUNT];
#pragma unroll
        for (int warp = 1; warp < WARPS; warp++) sum += parts[warp][lane % COUNT];
    }
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        values[i] = COUNT > 1 || WARPS == 1 ? from_lane<32>(sum, i) : sum;
}

// N x N matrices of doubles that a block holds on the chip, and their products on the tensor cores.
//
// Each warp has a strip of 16 rows in its registers, laid out as mma's results are. With the terms
// of a product taken in the order 0, 2, 4, 6, 1, 3, 5, 7, that is also the layout of mma's left
// operand. So a result becomes the next left factor without leaving its threads, and only a right
// factor has to pass through shared memory.
#pragma once

#include "kernels/mma.cuh"
#include "kernels/warp.cuh"

// A matrix in memory is made of 8 x 8 tiles. A tile is stored by columns, so that one load gives a
// lane its two terms of a right factor. The XOR spreads a strip's accesses over all the banks.
__device__ inline unsigned place_in_tile(unsigned row, unsigned column) {
    return (8 * column + row) ^ (column / 2 * 4);
}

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

    // Calls visit(element) for those on the diagonal of the leading n x n matrix.
    template <class Visit> __device__ void each_on_diagonal(int n, Visit visit) {
#pragma unroll
        for (int half = 0; half < 2; half++) {
            const int row = first_row() + 8 * half, across = row < n ? row - first_column() : -1;
#pragma unroll
            for (int tile = half; tile < TILES; tile += 2)
#pragma unroll
                for (int i = 0; i < 2; i++)
                    if (across == 8 * tile + i) visit(at[tile][2 * half + i]);
        }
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

    // The thread's part of the squared Frobenius norm.
    __device__ double squares() const {
        double sums[4] = {};
#pragma unroll
        for (int tile = 0; tile < TILES; tile++)
#pragma unroll
            for (int i = 0; i < 4; i++) sums[i] += at[tile][i] * at[tile][i];
        return (sums[0] + sums[1]) + (sums[2] + sums[3]);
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

    // Adds terms 8 k to 8 k + 7 of a product. `left` is tile k of the left factor's strip.
    __device__ void add_terms(const double (&left)[4], const double *right, int k) {
        const double2 *terms = reinterpret_cast<const double2 *>(
            right + 8 * N * k + place_in_tile(first_column(), threadIdx.x % 32 / 4));
#pragma unroll
        for (int tile = 0; tile < TILES; tile++) {
            const double2 pair = terms[32 * tile];
            mma(at[tile], {left[0], left[2], left[1], left[3]}, {pair.x, pair.y});
        }
    }

  private:
    template <class T, int COUNT> struct alignas(COUNT * sizeof(T)) Run {
        static constexpr int LENGTH = COUNT;
        T at[COUNT];
    };

    template <int LENGTH, class T, class Visit>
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
                    if (8 * tile + i < room)
                        visit(&at[tile][2 * half + i],
                              reinterpret_cast<Pointer>(start + 8 * tile + i));
        }
    }

    // Pairs the thread's elements with those of a packed matrix, two at once where they are
    // aligned.
    template <class T, class Visit> __device__ void each_run(T *matrix, int n, Visit visit) {
        if (n % 2 == 0 && reinterpret_cast<uintptr_t>(matrix) % (2 * sizeof(T)) == 0)
            each_run_of<2>(matrix, n, visit);
        else
            each_run_of<1>(matrix, n, visit);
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
        held_.each([](double &element, ptrdiff_t) { element += 0.0; });
    }

    // sum += this times `right`, which is in shared memory.
    __device__ void multiply(const double *right, Strip<N> &sum) const {
#pragma unroll
        for (int k = 0; k < Strip<N>::TILES; k++) sum.add_terms(held_.at[k], right, k);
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
            sum.add_terms(left, right, k);
        }
    }
};

// Sums each value over the block, to the same bits in every thread. It is a barrier too. Another
// must come before the next call with as many values.
template <int WARPS, int COUNT> __device__ inline void sum_over_strips(double (&values)[COUNT]) {
    __shared__ double parts[WARPS][COUNT];
#pragma unroll
    for (int i = 0; i < COUNT; i++) {
        values[i] = sum_over_lanes<32>(values[i]);
        if (WARPS > 1 && threadIdx.x % 32 == 0) parts[threadIdx.x / 32][i] = values[i];
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < COUNT && WARPS > 1; i++) {
        values[i] = parts[0][i];
#pragma unroll
        for (int warp = 1; warp < WARPS; warp++) values[i] += parts[warp][i];
    }
}

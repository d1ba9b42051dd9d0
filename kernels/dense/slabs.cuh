// Feeds a tile of a matrix product through shared memory in slabs along k, the next arriving while
// this one is multiplied.
#pragma once

#include "kernels/async_copy.cuh"
#include "kernels/dense/tiling.cuh"

// `a` points at the tile's first row and `b` at its first column, in n x n matrices, of which
// `rows` and `columns` remain.
template <class T> struct Factors {
    const T *a, *b;
    int n, rows, columns;
};

// Whether every row of an n x n matrix starts on 16 bytes.
template <class T> __device__ inline bool rows_are_aligned(const T *matrix, int n) {
    return sizeof(T) == 16 || (reinterpret_cast<uintptr_t>(matrix) | n * sizeof(T)) % 16 == 0;
}

// The pads, in elements, keep the rows that a warp reads together in different banks.
template <class T, class L, int DEPTH, int BUFFERS, int A_PAD, int B_PAD> class Slabs {
    static constexpr int VECTOR = 16 / sizeof(T);

  public:
    struct alignas(16) Slab {
        T a[L::TILE][DEPTH + A_PAD];
        T b[DEPTH][L::TILE + B_PAD];

        // Adds one thread's share of the squared norms of the two.
        __device__ void add_squares(unsigned thread, RealOf<T> (&sums)[2]) const {
#pragma unroll 1
            for (unsigned i = thread * VECTOR; i < L::TILE * DEPTH; i += L::THREADS * VECTOR) {
                const auto left =
                    *reinterpret_cast<const Pack<T, VECTOR> *>(&a[i / DEPTH][i % DEPTH]);
                const auto right =
                    *reinterpret_cast<const Pack<T, VECTOR> *>(&b[i / L::TILE][i % L::TILE]);
#pragma unroll
                for (int w = 0; w < VECTOR; w++) {
                    add_square(sums[0], left.at[w]);
                    add_square(sums[1], right.at[w]);
                }
            }
        }
    };

    // Calls multiply(slab, depth) for each slab, which holds zeros beyond the matrices.
    template <class Multiply>
    __device__ void for_each(const Factors<T> &in, unsigned thread, Multiply multiply) {
        const bool aligned = rows_are_aligned(in.a, in.n) && rows_are_aligned(in.b, in.n);
        // The first BUFFERS - 1 turns only fetch.
        for (int turn = 0, k = -(BUFFERS - 1) * DEPTH; k < in.n; turn++, k += DEPTH) {
            if (BUFFERS > 1 && k >= 0) await_copies<(BUFFERS > 1 ? BUFFERS - 2 : 0)>();
            if (k >= (BUFFERS > 1 ? 0 : 1)) L::barrier();
            if (turn * DEPTH < in.n) {
                if (aligned)
                    fetch<VECTOR>(slabs_[turn % BUFFERS], in, turn * DEPTH, thread);
                else
                    fetch<1>(slabs_[turn % BUFFERS], in, turn * DEPTH, thread);
            }
            commit_copies();
            if constexpr (BUFFERS == 1) {
                await_copies<0>();
                L::barrier();
            }
            if (k >= 0) multiply(slabs_[(turn + 1) % BUFFERS], min(DEPTH, in.n - k));
        }
    }

  private:
    static_assert(DEPTH % VECTOR == 0 && L::TILE % VECTOR == 0 && A_PAD % VECTOR == 0 &&
                  B_PAD % VECTOR == 0);

    // Copies the H x W corner at `from`, N elements at a time, with zeros past `rows` and
    // `columns`.
    template <int H, int W, int N, int PITCH>
    __device__ static void fetch_block(T (*to)[PITCH], const T *from, int n, int rows, int columns,
                                       unsigned thread) {
        constexpr int COUNT = H * W / N;
#pragma unroll(N == VECTOR ? 4 : 1)
        for (int first = 0; first < COUNT; first += L::THREADS) {
            const unsigned index = first + thread;
            if (COUNT % L::THREADS != 0 && index >= COUNT) break;
            const int row = index / (W / N), column = index % (W / N) * N;
            const bool inside = row < rows && column < columns;
            copy_async(reinterpret_cast<Pack<T, N> *>(&to[row][column]),
                       reinterpret_cast<const Pack<T, N> *>(from + (inside ? row * n + column : 0)),
                       inside);
        }
    }

    template <int N>
    __device__ static void fetch(Slab &slab, const Factors<T> &in, int k, unsigned thread) {
        fetch_block<L::TILE, DEPTH, N>(slab.a, in.a + k, in.n, in.rows, in.n - k, thread);
        fetch_block<DEPTH, L::TILE, N>(slab.b, in.b + k * in.n, in.n, in.n - k, in.columns, thread);
    }

    Slab slabs_[BUFFERS];
};

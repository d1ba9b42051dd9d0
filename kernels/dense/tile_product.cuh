// One tile of a matrix product, accumulated in the registers of a group of threads.
//
// A and B pass through shared memory in slabs along k, the next arriving while this one is
// multiplied.
#pragma once

#include "kernels/async_copy.cuh"
#include "kernels/scalar.cuh"

// A group is DOWN x ACROSS threads, each holding ROWS x COLUMNS elements. A thread's rows are DOWN
// apart and its columns come in runs of RUN, so that neighbours read neighbouring shared memory.
template <class T, int DOWN, int ACROSS, int ROWS, int COLUMNS, int SLAB, int STAGES>
struct TileProduct {
    static constexpr int THREADS = DOWN * ACROSS, HEIGHT = DOWN * ROWS, WIDTH = ACROSS * COLUMNS;
    static constexpr int VECTOR = 16 / sizeof(T);
    static constexpr int RUN = COLUMNS % VECTOR == 0 ? VECTOR : COLUMNS % 2 == 0 ? 2 : 1;
    static_assert(SLAB % VECTOR == 0 && WIDTH % VECTOR == 0, "rows of a slab are whole vectors");

    struct alignas(16) Slab {
        T a[HEIGHT][SLAB + VECTOR]; // padded, or the rows that a warp reads would share banks
        T b[SLAB][WIDTH];
    };
    struct Shared {
        Slab slabs[STAGES];
    };

    __device__ static int row_of(int thread, int i) { return thread / ACROSS + DOWN * i; }
    __device__ static int column_of(int thread, int j) {
        return (thread % ACROSS + ACROSS * (j / RUN)) * RUN + j % RUN;
    }

    // Copies the H x W corner at `from`, N elements at a time, with zeros past `rows` and
    // `columns`.
    template <int H, int W, int N, int PITCH>
    __device__ static void fetch_block(T (*to)[PITCH], const T *from, int n, int rows, int columns,
                                       int thread) {
        constexpr int COUNT = H * W / N;
#pragma unroll 4
        for (int first = 0; first < COUNT; first += THREADS) {
            const unsigned index = first + thread;
            if (COUNT % THREADS != 0 && index >= COUNT) break;
            const int row = index / (W / N), column = index % (W / N) * N;
            const bool inside = row < rows && column < columns;
            copy_async(reinterpret_cast<Pack<T, N> *>(&to[row][column]),
                       reinterpret_cast<const Pack<T, N> *>(from + (inside ? row * n + column : 0)),
                       inside);
        }
    }

    // `a` points at the tile's first row and `b` at its first column, in n x n matrices, of which
    // `rows` and `columns` remain. `aligned` promises that every row starts on 16 bytes.
    struct Source {
        const T *a, *b;
        int n, rows, columns;
        bool aligned;
    };

    template <int N>
    __device__ static void fetch_slab(Slab &slab, const Source &in, int k, int thread) {
        fetch_block<HEIGHT, SLAB, N>(slab.a, in.a + k, in.n, in.rows, in.n - k, thread);
        fetch_block<SLAB, WIDTH, N>(slab.b, in.b + k * in.n, in.n, in.n - k, in.columns, thread);
    }

    __device__ static void fetch(Slab &slab, const Source &in, int k, int thread) {
        if (k < in.n) {
            if (VECTOR == 1 || in.aligned)
                fetch_slab<VECTOR>(slab, in, k, thread);
            else
                fetch_slab<1>(slab, in, k, thread);
        }
        commit_copies();
    }

    __device__ static void multiply(const Slab &slab, int thread, T (&sum)[ROWS][COLUMNS]) {
#pragma unroll(ROWS *COLUMNS * sizeof(T) > 256 ? 1 : 2)
        for (int k = 0; k < SLAB; k += VECTOR) {
            Pack<T, VECTOR> a[ROWS];
#pragma unroll
            for (int i = 0; i < ROWS; i++)
                a[i] = *reinterpret_cast<const Pack<T, VECTOR> *>(&slab.a[row_of(thread, i)][k]);
#pragma unroll
            for (int step = 0; step < VECTOR; step++) {
#pragma unroll
                for (int j = 0; j < COLUMNS; j += RUN) {
                    const auto b = *reinterpret_cast<const Pack<T, RUN> *>(
                        &slab.b[k + step][column_of(thread, j)]);
#pragma unroll
                    for (int i = 0; i < ROWS; i++)
#pragma unroll
                        for (int w = 0; w < RUN; w++)
                            add_product(sum[i][j + w], a[i].at[step], b.at[w]);
                }
            }
        }
    }

    // Adds the product to `sum`. Every thread of the block calls it, with the same n.
    __device__ static void accumulate(Shared &shared, const Source &in, int thread,
                                      T (&sum)[ROWS][COLUMNS]) {
        // The first STAGES - 1 turns only fetch.
        for (int turn = 0, k = -(STAGES - 1) * SLAB; k < in.n; turn++, k += SLAB) {
            if constexpr (STAGES > 1)
                if (k >= 0) await_copies<STAGES - 2>();
            if (k >= (STAGES > 1 ? 0 : 1)) barrier();
            fetch(shared.slabs[turn % STAGES], in, turn * SLAB, thread);
            if constexpr (STAGES == 1) {
                await_copies<0>();
                barrier();
            }
            if (k >= 0) multiply(shared.slabs[(turn + 1) % STAGES], thread, sum);
        }
    }

    __device__ static void barrier() {
        if constexpr (32 % THREADS == 0)
            __syncwarp();
        else
            __syncthreads();
    }
};

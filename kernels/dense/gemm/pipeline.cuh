// What the kernels for large members share. A block stays on its multiprocessor, and works through
// piece after piece in slabs along k. Its first four warps, the producers, fill a ring of slabs in
// shared memory. The others, the consumers, multiply and store, each at its own pace.
#pragma once

#include "kernels/dense/gemm/blocks.cuh"
#include "kernels/dense/gemm/launch.h"
#include "kernels/mbarrier.cuh"

#include <algorithm>
#include <numeric>

constexpr int PRODUCERS = 4;    // warps
constexpr int SLAB_BYTES = 128; // of each row of A
template <class T> constexpr int SLAB_TERMS = SLAB_BYTES / sizeof(T);
template <class T> constexpr int SLAB_STEPS = SLAB_TERMS<T> / STEP_TERMS<T>;

// Both sides count the slabs that pass, as `turn`.
template <class Slab> struct SlabRing {
    static constexpr unsigned SLOTS = 4;
    Slab slabs[SLOTS];
    Mbarrier full[SLOTS], empty[SLOTS];

    // The whole block calls this, with the arrivals that fill a slab and those that free it.
    __device__ void open(int filling, int freeing) {
        if (threadIdx.x < SLOTS) full[threadIdx.x].open(filling), empty[threadIdx.x].open(freeing);
        __syncthreads();
    }

    // A new barrier counts the round before its first as complete.
    __device__ Slab &await_empty(unsigned turn) {
        empty[turn % SLOTS].wait(turn / SLOTS + 1);
        return slabs[turn % SLOTS];
    }

    __device__ const Slab &await_full(unsigned turn) {
        full[turn % SLOTS].wait(turn / SLOTS);
        return slabs[turn % SLOTS];
    }

    __device__ void release(unsigned turn) { empty[turn % SLOTS].arrive(); }
};

// The same in every lane, in a way that the compiler can see.
__device__ inline unsigned warp_index() { return __shfl_sync(~0U, threadIdx.x / 32, 0); }

// A piece past the last has no rows and no columns.
__device__ inline Patch tile_of(unsigned piece, int n, const gemm_tiles &tiles) {
    const unsigned band = uint64_t{piece} * tiles.across.reciprocal >> 31,
                   member = uint64_t{band} * tiles.down.reciprocal >> 31;
    const int top = (band - member * tiles.down.count) * tiles.rows,
              left = (piece - band * tiles.across.count) * tiles.columns;
    const bool exists = piece < tiles.pieces;
    return {size_t{member} * static_cast<unsigned>(n * n), top, left,
            exists ? min(tiles.rows, n - top) : 0, exists ? min(tiles.columns, n - left) : 0};
}

// A producer starts copying its share of a slab of A: every fourth block of rows, with zeros past
// column n. The byte at x in row r goes to x ^ (r * SWIZZLE % 128), which spreads the rows that are
// read together over the banks. Every row must start on a whole Unit.
template <int SWIZZLE, class T, class Unit>
__device__ inline void copy_rows(void *slab, const dense_job &job, const Patch &tile, int k,
                                 unsigned warp) {
    const T *const a = static_cast<const T *>(job.operands[0]);
    const int n = job.n;
    constexpr int LANES = SLAB_BYTES / sizeof(Unit), ROWS_AT_ONCE = 32 / LANES;
    const unsigned lane = opaque(threadIdx.x % 32), byte = lane % LANES * sizeof(Unit);
    const int column = k + byte / sizeof(T);
    int row = warp * BLOCK_ROWS + lane / LANES;
    const unsigned place = byte ^ (row * SWIZZLE % SLAB_BYTES), row_bytes = n * sizeof(T);
    const T *from = a + tile.member_start + ((tile.top + row) * n + column);
#pragma unroll 1
    for (; row < tile.rows; row += PRODUCERS * BLOCK_ROWS) {
#pragma unroll
        for (int i = 0; i < BLOCK_ROWS; i += ROWS_AT_ONCE) {
            char *to = static_cast<char *>(slab) + (row + i) * SLAB_BYTES +
                       (place ^ (i * SWIZZLE % SLAB_BYTES));
            copy_async(reinterpret_cast<Unit *>(to), reinterpret_cast<const Unit *>(from),
                       column < n && row + i < tile.rows);
            from = bytes_on(from, ROWS_AT_ONCE * row_bytes);
        }
        from = bytes_on(from, (PRODUCERS - 1) * BLOCK_ROWS * row_bytes);
    }
}

// Asks for `count` elements to be brought into L2, but for any ends that are not aligned.
template <class T>
__device__ inline void prefetch([[maybe_unused]] const T *from, [[maybe_unused]] int count) {
#if __CUDA_ARCH__ >= 900
    const uintptr_t first = (reinterpret_cast<uintptr_t>(from) + 15) / 16 * 16,
                    end = reinterpret_cast<uintptr_t>(from + count) / 16 * 16;
    if (end > first && threadIdx.x % 32 == 0)
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(first),
                     "r"(static_cast<unsigned>(end - first)));
#endif
}

// A producer's loop: calls fill(tile, k, turn) for each of the block's slabs, and returns how many
// there were. It also has L2 fetch the slab's rows of B in one run, and all of a small member's A:
// asked for sooner or in larger amounts, they would be evicted before their turn.
template <class T, class Fill>
__device__ inline unsigned for_each_slab(const dense_job &job, const gemm_tiles &tiles,
                                         unsigned warp, Fill fill) {
    constexpr int LARGEST_SMALL_N = 72;
    const int n = job.n;
    unsigned turn = 0;
    for (unsigned piece = blockIdx.x; piece < tiles.pieces; piece += gridDim.x) {
        const Patch tile = tile_of(piece, n, tiles);
        const bool prefetches = warp == PRODUCERS - 1 && tile.top + tile.left == 0;
        const auto member = [&](int operand) {
            return static_cast<const T *>(job.operands[operand]) + tile.member_start;
        };
        if (prefetches && n <= LARGEST_SMALL_N) prefetch(member(0), n * n);
#pragma unroll 1
        for (int k = 0; k < n; k += SLAB_TERMS<T>, turn++) {
            if (prefetches) prefetch(member(1) + k * n, min(SLAB_TERMS<T>, n - k) * n);
            fill(tile, k, turn);
        }
    }
    return turn;
}

// Cuts C into tiles of `rows` x `columns`, and gives each multiprocessor a block.
inline cudaError_t share_out(dense_shape shape, int rows, int columns, gemm_launch *launch) {
    const auto count = [&](int side) {
        const int64_t tiles = ceil_div(shape.n, side);
        return tile_count{static_cast<unsigned>(tiles),
                          static_cast<unsigned>(ceil_div(int64_t{1} << 31, tiles))};
    };
    const tile_count down = count(rows), across = count(columns);
    const int64_t each = down.count * across.count, pieces = shape.batch * each;
    if (pieces * each >= 1 << 30) return cudaErrorInvalidConfiguration; // for the reciprocals
    launch->tiles = {rows, columns, down, across, static_cast<unsigned>(pieces)};
    int processors = 0;
    KERNEL_TRY(device_attribute(cudaDevAttrMultiProcessorCount, &processors));
    // The last tiles are smaller. Every block gets its share of them if the number of blocks has no
    // factor in common with a member's tiles. That is worth up to a twentieth more rounds.
    int blocks = processors;
    while (std::gcd(blocks, each) > 1) blocks--;
    if (20 * ceil_div(pieces, blocks) > 21 * ceil_div(pieces, processors)) blocks = processors;
    launch->blocks = std::min<int64_t>(blocks, pieces);
    return cudaSuccess;
}

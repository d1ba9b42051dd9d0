// What the kernels for large members share. A block stays on its multiprocessor, and works through
// piece after piece in slabs along k. Its first four warps, the producers, fill a ring of slabs in
// shared memory. The others, the consumers, multiply and store, each at its own pace.
#pragma once

#include "kernels/dense/gemm/blocks.cuh"
#include "kernels/dense/gemm/launch.h"
#include "kernels/occupancy.cuh"
#include "kernels/ring.cuh"
#include "kernels/warp.cuh"

#include <algorithm>
#include <numeric>

constexpr unsigned SLOTS = 4;   // in the ring
constexpr int PRODUCERS = 4;    // warps
constexpr int SLAB_BYTES = 128; // of each row of A
template <class T> constexpr int SLAB_TERMS = SLAB_BYTES / sizeof(T);
template <class T> constexpr int SLAB_STEPS = SLAB_TERMS<T> / STEP_TERMS<T>;

// Each lane counts. That is as fast as one arrival for a warp, and compute-sanitizer's racecheck
// follows only the lanes that arrive themselves.
__device__ inline void arrive_each_lane([[maybe_unused]] Mbarrier &barrier) {
#if __CUDA_ARCH__ >= 800
    asm volatile("{\n.reg .b64 state;\nmbarrier.arrive.shared.b64 state, [%0];\n}" ::"r"(
                     shared_address(&barrier))
                 : "memory");
#endif
}

// Both sides count the slabs that pass, as `turn`.
template <class Slab> class SlabRing {
    Slab slabs_[SLOTS];
    Ring<SLOTS> ring_;

    __device__ static RingTurn at(unsigned turn) {
        return {static_cast<int>(turn % SLOTS), static_cast<int>(turn / SLOTS)};
    }

  public:
    // The whole block calls this, with the threads that fill a slab and those that use it.
    __device__ void open(int filling, int freeing) {
        if (threadIdx.x == 0) ring_.open(freeing, filling);
        __syncthreads();
    }

    __device__ Slab &slab(unsigned turn) { return slabs_[turn % SLOTS]; }
    __device__ Mbarrier &full(unsigned turn) { return ring_.full(at(turn)); }

    __device__ Slab &await_empty(unsigned turn) {
        ring_.await_empty(at(turn));
        return slab(turn);
    }

    __device__ const Slab &await_full(unsigned turn) {
        ring_.await(at(turn));
        return slab(turn);
    }

    __device__ void release(unsigned turn) { arrive_each_lane(ring_.empty(at(turn))); }
};

__device__ inline unsigned divide(unsigned number, tile_count by) {
    return uint64_t{number} * by.reciprocal >> 31;
}

// A block's first piece is blockIdx.x. A member's last tiles are smaller, and the shift gives every
// block its share of them.
__device__ inline unsigned piece_after(unsigned piece, const gemm_tiles &tiles) {
    const unsigned round = tiles.round.count, end = (divide(piece, tiles.round) + 1) * round,
                   moved = piece + tiles.shift;
    return moved < end ? moved + round : moved;
}

// A piece past the last has no rows and no columns.
__device__ inline Patch tile_of(unsigned piece, int n, const gemm_tiles &tiles) {
    const unsigned band = divide(piece, tiles.across), member = divide(band, tiles.down);
    const int top = (band - member * tiles.down.count) * tiles.rows,
              left = (piece - band * tiles.across.count) * tiles.columns;
    const bool exists = piece < tiles.pieces;
    return {size_t{member} * static_cast<unsigned>(n * n), top, left,
            exists ? min(tiles.rows, n - top) : 0,
            exists ? min(tiles.columns, tiles.width - left) : 0};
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
__device__ inline void prefetch_to_l2([[maybe_unused]] const T *from, [[maybe_unused]] int count) {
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
    for (unsigned piece = blockIdx.x; piece < tiles.pieces; piece = piece_after(piece, tiles)) {
        const Patch tile = tile_of(piece, n, tiles);
        const bool prefetches = warp == PRODUCERS - 1 && tile.top + tile.left == 0;
        const auto member = [&](int operand) {
            return static_cast<const T *>(job.operands[operand]) + tile.member_start;
        };
        if (prefetches && n <= LARGEST_SMALL_N) prefetch_to_l2(member(0), n * n);
#pragma unroll 1
        for (int k = 0; k < n; k += SLAB_TERMS<T>, turn++) {
            if (prefetches) prefetch_to_l2(member(1) + k * n, min(SLAB_TERMS<T>, n - k) * n);
            fill(tile, k, turn);
        }
    }
    return turn;
}

// Cuts C's first `width` columns into tiles of `rows` x `columns`, and gives each multiprocessor a
// block.
inline cudaError_t share_out(dense_shape shape, int rows, int columns, int width, gemm_tiles *out) {
    const auto counted = [](int64_t count) {
        return tile_count{static_cast<unsigned>(count),
                          static_cast<unsigned>(ceil_div(int64_t{1} << 31, count))};
    };
    const tile_count down = counted(ceil_div(shape.n, rows)),
                     across = counted(ceil_div(width, columns));
    const int each = down.count * across.count;
    int processors = 0;
    KERNEL_TRY(device_attribute(cudaDevAttrMultiProcessorCount, &processors));
    if (shape.batch * each * std::max(each, processors) >= INT32_MAX)
        return cudaErrorInvalidConfiguration; // for the reciprocals
    // A block meets every tile of a member if its stride has no factor in common with their number.
    int shift = 0;
    while (std::gcd(processors + shift, each) > 1) shift++;
    *out = {rows,
            columns,
            width,
            down,
            across,
            counted(processors),
            static_cast<unsigned>(shift % processors),
            0};
    return cudaSuccess;
}

// Eight consumers share a tile, four down by two across. FP64's instruction is slow enough to leave
// time for branches, so one kernel takes any number of blocks, and no n pays for a larger one.
#include "kernels/dense/gemm/dmma.h"

#include "kernels/dense/gemm/pipeline.cuh"

#include <limits.h>

namespace {

constexpr int WARPS_DOWN = 4, WARPS_ACROSS = 2, CONSUMERS = WARPS_DOWN * WARPS_ACROSS;
constexpr int THREADS = 32 * (PRODUCERS + CONSUMERS);
constexpr int DOWN = 5, ACROSS = 3; // the most blocks that a consumer's registers hold
constexpr int STEP_BYTES = 64;      // of a row of A; odd rows have their two steps swapped

template <class T> struct alignas(16) Slab {
    static constexpr int COLUMNS = WARPS_ACROSS * ACROSS * BLOCK_COLUMNS<T>;
    char a[WARPS_DOWN * DOWN * BLOCK_ROWS][SLAB_BYTES];
    T b[SLAB_TERMS<T>][COLUMNS + 2]; // padded, to spread a step's rows over the banks
};

// Calls visit(Pack<T, N>{}) for the most elements, up to 16 bytes, that every row starts on.
template <class T, class Visit>
__device__ void with_widest_copy(const T *matrix, int n, Visit visit) {
    if (rows_are_aligned(matrix, n)) return visit(Pack<T, 16 / sizeof(T)>{});
    if constexpr (sizeof(T) < 16) visit(Pack<T, 1>{});
}

// A producer starts copying every fourth row of a slab of B, with zeros past row n.
template <class T>
__device__ void copy_columns(Slab<T> &slab, const dense_job &job, const Patch &tile, int k,
                             unsigned warp) {
    const T *const b = static_cast<const T *>(job.operands[1]);
    const int n = job.n, top = k + warp;
    with_widest_copy(b, n, [&](auto unit) {
        using Unit = decltype(unit);
        constexpr int WIDTH = sizeof(Unit) / sizeof(T);
        const int first = threadIdx.x % 32 * WIDTH;
        const T *from = b + tile.member_start + (top * n + tile.left + first);
#pragma unroll
        for (int i = 0; i < SLAB_TERMS<T>; i += PRODUCERS, from += PRODUCERS * n)
#pragma unroll
            for (int j = 0; j < Slab<T>::COLUMNS; j += 32 * WIDTH)
                if (first + j < tile.columns)
                    copy_async(reinterpret_cast<Unit *>(&slab.b[warp + i][first + j]),
                               reinterpret_cast<const Unit *>(from + j), top + i < n);
    });
}

// The thread's arrival counts once the copies that it has started are done.
__device__ inline void arrive_after_copies([[maybe_unused]] Mbarrier &barrier) {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(shared_address(&barrier))
                 : "memory");
#endif
}

template <class T>
__device__ void produce(const dense_job &job, const gemm_tiles &tiles, SlabRing<Slab<T>> &ring,
                        unsigned warp) {
    for_each_slab<T>(job, tiles, warp, [&](const Patch &tile, int k, unsigned turn) {
        Slab<T> &slab = ring.await_empty(turn);
        with_widest_copy(static_cast<const T *>(job.operands[0]), job.n, [&](auto unit) {
            copy_rows<STEP_BYTES, T, decltype(unit)>(slab.a, job, tile, k, warp);
        });
        copy_columns(slab, job, tile, k, warp);
        arrive_after_copies(ring.full(turn));
    });
    commit_copies();
    await_copies<0>();
}

// Part `index` of the blocks that cover `length`, cut into PARTS as evenly as can be.
template <int PARTS, int BLOCK> struct Part {
    int start, blocks;
    __device__ Part(unsigned length, unsigned index) {
        const unsigned all = (length + BLOCK - 1) / BLOCK;
        start = (index * (all / PARTS) + min(index, all % PARTS)) * BLOCK;
        blocks = all / PARTS + (index < all % PARTS);
    }
};

// Adds `terms` of a slab to `down` x `across` blocks. `a` and `b` are the lane's first shares.
template <int MOST = DOWN, class T>
__device__ void multiply(BlockSums<T, DOWN, ACROSS> &sums, const char *a, const T *b, int terms,
                         int down, int across) {
    if constexpr (MOST > 0) {
        if (down < MOST) return multiply<MOST - 1>(sums, a, b, terms, down, across);
        constexpr int B_PITCH = sizeof(Slab<T>::b[0]) / sizeof(T);
        int to_next_step = threadIdx.x / 4 % 2 ? -STEP_BYTES : STEP_BYTES;
#pragma unroll 1
        for (; terms > 0; terms -= STEP_TERMS<T>, a += to_next_step, b += STEP_TERMS<T> * B_PITCH) {
            Pack<RowShare<T>, 1> rows[MOST];
#pragma unroll
            for (int i = 0; i < MOST; i++)
                rows[i] =
                    reinterpret_cast<const Pack<RowShare<T>, 1> &>(a[i * BLOCK_ROWS * SLAB_BYTES]);
#pragma unroll
            for (int j = 0; j < ACROSS; j++) {
                if (j > 0 && j >= across) break;
                ColumnShare<T> share;
                share.load(b + j * BLOCK_COLUMNS<T>, B_PITCH * sizeof(T), INT_MAX, INT_MAX);
                const auto columns = share.fragment();
#pragma unroll
                for (int i = 0; i < MOST; i++)
                    mma(sums.at[j][i], columns.high, rows[i].at[0].fragment().high);
            }
        }
    }
}

template <class T>
__device__ void consume(const dense_job &job, const gemm_tiles &tiles, SlabRing<Slab<T>> &ring,
                        unsigned warp) {
    const int n = job.n;
    const unsigned lane = threadIdx.x % 32, g = lane / 4;
    // Warps four apart share a tensor core. One counts from the top and the other from the bottom,
    // which evens out their work.
    const unsigned side = warp / WARPS_DOWN, level = side ? CONSUMERS - 1 - warp : warp;
    unsigned turn = 0;
    for (unsigned piece = blockIdx.x; piece < tiles.pieces; piece = piece_after(piece, tiles)) {
        Patch patch = tile_of(piece, n, tiles);
        const Part<WARPS_DOWN, BLOCK_ROWS> down(patch.rows, level);
        const Part<WARPS_ACROSS, BLOCK_COLUMNS<T>> across(patch.columns, side);
        BlockSums<T, DOWN, ACROSS> sums;
#pragma unroll 1
        for (int k = 0; k < n; k += SLAB_TERMS<T>, turn++) {
            const Slab<T> &slab = ring.await_full(turn);
            multiply(sums, &slab.a[down.start + g][g % 2 * STEP_BYTES + lane % 4 * 16],
                     &slab.b[first_term<T>(lane)][across.start + g], min(SLAB_TERMS<T>, n - k),
                     across.blocks ? down.blocks : 0, across.blocks);
            ring.release(turn);
        }
        patch = tile_of(opaque(piece), n, tiles);
        sums.store(job, {patch.member_start, patch.top + down.start, patch.left + across.start,
                         min(patch.rows - down.start, down.blocks * BLOCK_ROWS),
                         min(patch.columns - across.start, across.blocks * BLOCK_COLUMNS<T>)});
    }
}

template <class T>
__global__ void __launch_bounds__(THREADS, 1)
    dmma_products(const __grid_constant__ dense_job job, const __grid_constant__ gemm_tiles tiles) {
    extern __shared__ __align__(16) unsigned char shared[];
    auto &ring = *pinned(reinterpret_cast<SlabRing<Slab<T>> *>(shared));
    ring.open(32 * PRODUCERS, 32 * CONSUMERS);
    const unsigned warp = warp_in_block();
    if (warp < PRODUCERS)
        produce(job, tiles, ring, warp);
    else
        consume(job, tiles, ring, warp - PRODUCERS);
}

// The side of the fewest equal tiles, of at most `most` blocks, that cover n.
int tile_side(int n, int block, int most) {
    const int64_t blocks = ceil_div(n, block);
    return block * ceil_div(blocks, ceil_div(blocks, most));
}

template <class T> cudaError_t plan(dense_shape shape, gemm_launch *launch) {
    *launch = {(const void *)dmma_products<T>, THREADS, sizeof(SlabRing<Slab<T>>), 0, {}};
    KERNEL_TRY(reserve_shared_from(80, launch->kernel, launch->shared_bytes));
    return share_out(shape, tile_side(shape.n, BLOCK_ROWS, WARPS_DOWN * DOWN),
                     tile_side(shape.n, BLOCK_COLUMNS<T>, WARPS_ACROSS * ACROSS), shape.n,
                     &launch->tiles);
}

} // namespace

cudaError_t gemm_plan_dmma(dense_shape shape, gemm_launch *launch) {
    if (shape.type == KERNEL_F64) return plan<double>(shape, launch);
    if (shape.type == KERNEL_C128) return plan<Complex<double>>(shape, launch);
    return cudaErrorInvalidConfiguration;
}

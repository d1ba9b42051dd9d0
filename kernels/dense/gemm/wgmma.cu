// Each group of four consumers takes 64 real columns of a tile. An element of B serves one warp
// only, so it goes straight to that warp's registers, a slab ahead. A serves them all: the
// producers split it, once, into the two TF32 halves that tensor_product.cuh describes.
//
// Tensor cores truncate as they add. So each slab starts from zero, smallest products first, and
// joins the total by an ordinary rounded addition.
#include "kernels/dense/gemm/wgmma.h"

#include "kernels/dense/gemm/edge.cuh"
#include "kernels/dense/gemm/pipeline.cuh"
#include "kernels/dense/gemm/wgmma_tf32.cuh"
#include "kernels/warp_group.cuh"

namespace {

template <int ROWS> struct Halves { char high[ROWS][SLAB_BYTES], low[ROWS][SLAB_BYTES]; };

template <class T> constexpr int GROUP_COLUMNS = 4 * BLOCK_COLUMNS<T>;
constexpr int threads_with(int groups) { return 32 * PRODUCERS + 128 * groups; }
constexpr int registers_at_launch(int groups) { return 65536 / threads_with(groups) / 8 * 8; }

// An edge pays only in c64, and in the tiles that have a block of rows to spare for it.
template <class T, int ROWS, int GROUPS>
constexpr bool TAKES_EDGE = IS_COMPLEX<T> &&ROWS == (GROUPS == 2 ? 136 : 104);

// A piece's edge comes with its last slab. A piece that has one has more slabs than the ring, so by
// then every consumer is done with the edge before.
template <class T, int ROWS, int GROUPS> struct Shared {
    SlabRing<Halves<ROWS>> ring;
    std::conditional_t<TAKES_EDGE<T, ROWS, GROUPS>, Edge<T>, char> edge;
};

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

__device__ bool ends_at_edge(const Patch &tile, const gemm_tiles &tiles, int n) {
    return tiles.width < n && tile.left + tile.columns == tiles.width;
}

constexpr int SWIZZLE = 16, STEP_BYTES = 32;

using Chunk = Pack<float, 4>;
constexpr int CHUNKS = SLAB_BYTES / sizeof(Chunk), PASS_ROWS = PRODUCERS * BLOCK_ROWS;

// Chunk CHUNKS, one past the end of a row of `high`, is the first of that row of `low`.
template <int ROWS> __device__ Chunk &chunk_at(Halves<ROWS> &slab, unsigned row, unsigned chunk) {
    return reinterpret_cast<Chunk *>(
        &slab)[(chunk / CHUNKS * ROWS + row) * CHUNKS + (chunk ^ row) % CHUNKS];
}

template <class T> __device__ const T *row_of_a(const dense_job &job, const Patch &tile, int row) {
    return static_cast<const T *>(job.operands[0]) + tile.member_start + (tile.top + row) * job.n;
}

// How many bytes into a chunk it lies. Rows four apart have the same skew.
__device__ unsigned skew_of(const void *row) {
    return reinterpret_cast<uintptr_t>(row) % sizeof(Chunk);
}

// Starts copying the first `bytes` of a chunk, and zeros for the rest.
__device__ void copy_chunk(unsigned to, const void *from, int bytes) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(bytes)
                 : "memory");
}

// copy_rows for rows that do not start on 16 bytes. Smaller copies are slow, so it takes the chunks
// that a row of the slab lies in, which may be one more than it fills, and `split` shifts them.
template <class T, int ROWS>
__device__ void copy_skewed_rows(Halves<ROWS> &slab, const dense_job &job, const Patch &tile, int k,
                                 unsigned warp) {
    constexpr int SIZE = sizeof(T), CHUNK = sizeof(Chunk), SAME_SKEW = 4;
    const int remaining = (job.n - k) * SIZE,
              needed = min(remaining + STEP_BYTES - SIZE, SLAB_BYTES);
    const unsigned row_bytes = job.n * SIZE;
    // A chunk of every `period`-th row from `row`, and with `pairs` of the row four below each.
    const auto copy_chunks = [&](int row, int chunk, int period, bool pairs) {
        const char *from = reinterpret_cast<const char *>(row_of_a<T>(job, tile, row) + k);
        const int offset = chunk * CHUNK - skew_of(from);
        const int rows = offset < needed ? tile.rows - row : 0,
                  bytes = min(max(remaining - offset, 0), CHUNK);
        const unsigned to[] = {shared_address(&chunk_at(slab, row, chunk)),
                               shared_address(&chunk_at(slab, row + SAME_SKEW, chunk))};
        from += offset;
#pragma unroll
        for (int i = 0; i < ROWS; i += period) {
#pragma unroll
            for (int j = 0; j <= pairs; j++) {
                if (i + j * SAME_SKEW < rows) copy_chunk(to[j] + i * SLAB_BYTES, from, bytes);
                from = bytes_on(from, (!pairs ? period
                                       : j    ? period - SAME_SKEW
                                              : SAME_SKEW) *
                                          row_bytes);
                asm volatile("" : "+l"(from));
            }
        }
    };
    const unsigned lane = opaque(threadIdx.x % 32), top = warp * BLOCK_ROWS;
    copy_chunks(top + lane / CHUNKS, lane % CHUNKS, PASS_ROWS, true);
    copy_chunks(top + lane / BLOCK_ROWS * PASS_ROWS + lane % BLOCK_ROWS, CHUNKS, 4 * PASS_ROWS,
                false);
}

// What a producer must remember of a slab until it has arrived.
struct Arrival {
    int rows, terms;
    unsigned skew; // of the lane's rows
};

// Splits, in place, the rows that this producer copied. A lane takes one step of one row, and puts
// its even numbers before its odd ones: that is the order of terms in blocks.cuh.
template <class T, bool SKEWED, int ROWS>
__device__ void split(Halves<ROWS> &slab, Arrival arrival, unsigned warp) {
    const unsigned lane = threadIdx.x % 32, row = warp * BLOCK_ROWS + lane % BLOCK_ROWS;
    const int step = lane / BLOCK_ROWS;
    const bool has_terms = step * STEP_TERMS<T> < arrival.terms;
#pragma unroll
    for (int first = 0; first < ROWS; first += PASS_ROWS) {
        if (first + static_cast<int>(warp) * BLOCK_ROWS >= arrival.rows) break;
        const auto chunk = [&](int which, int rows_on = 0) -> Chunk & {
            return (&chunk_at(slab, row, 2 * step + which))[(first + rows_on) * CHUNKS];
        };
        float given[12];
#pragma unroll
        for (int i = 0; i < 2 + SKEWED; i++) {
            const Chunk read = chunk(i);
#pragma unroll
            for (int w = 0; w < 4; w++) given[4 * i + w] = read.at[w];
        }
        if constexpr (SKEWED) {
#pragma unroll
            for (int by = 2; by >= Parts<T>::COUNT; by--)
#pragma unroll
                for (int i = 0; i < 7 + by; i++)
                    given[i] = either(arrival.skew & by * sizeof(float), given[i + by], given[i]);
            __syncwarp(); // a lane's last chunk is another's first
        }
        if (!has_terms) continue;
#pragma unroll
        for (int odd = 0; odd < 2; odd++) {
            Fragment<float, 4> halves;
#pragma unroll
            for (int i = 0; i < 4; i++) halves.set(i, given[2 * i + odd]);
            chunk(odd) = {halves.high[0], halves.high[1], halves.high[2], halves.high[3]};
            chunk(odd, ROWS) = {halves.low[0], halves.low[1], halves.low[2], halves.low[3]};
        }
    }
}

// One slab arrives while the one before it is split.
template <bool SKEWED, class T, int ROWS, int GROUPS>
__device__ void produce(const dense_job &job, const gemm_tiles &tiles,
                        Shared<T, ROWS, GROUPS> &shared, unsigned warp) {
    auto &ring = shared.ring;
    Arrival last{};
    const auto deliver = [&](unsigned turn) {
        __syncwarp();
        split<T, SKEWED>(ring.slab(turn), last, warp);
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
        arrive_each_lane(ring.full(turn));
    };
    const unsigned turns =
        for_each_slab<T>(job, tiles, warp, [&](const Patch &tile, int k, unsigned turn) {
            Halves<ROWS> &slab = ring.await_empty(turn);
            if constexpr (SKEWED)
                copy_skewed_rows<T>(slab, job, tile, k, warp);
            else
                copy_rows<SWIZZLE, T, Chunk>(slab.high, job, tile, k, warp);
            if constexpr (TAKES_EDGE<T, ROWS, GROUPS>)
                if (k + SLAB_TERMS<T> >= job.n && ends_at_edge(tile, tiles, job.n))
                    shared.edge.copy(job, tile.member_start, tiles.width, 32 * PRODUCERS);
            commit_copies();
            await_copies<1>();
            if (turn > 0) deliver(turn - 1);
            last = {tile.rows, job.n - k, skew_of(row_of_a<T>(job, tile, threadIdx.x % 4))};
        });
    await_copies<0>();
    deliver(turns - 1);
}

// A consumer's share of the slab of B that it will multiply next.
template <class T> class ColumnsAhead {
    ColumnShare<T> steps_[SLAB_STEPS<T>];
    const T *from_;
    int terms_, columns_; // that remain from there

  public:
    __device__ void open(const dense_job &job, const Patch &patch) {
        const unsigned lane = threadIdx.x % 32;
        const int term = first_term<T>(lane), column = lane / 4;
        from_ = static_cast<const T *>(job.operands[1]) + patch.member_start +
                (term * job.n + patch.left + column);
        terms_ = job.n - term, columns_ = patch.columns - column;
    }

    __device__ void load(int n) {
        const unsigned row_bytes = opaque(n * sizeof(T));
#pragma unroll
        for (ColumnShare<T> &step : steps_) {
            step.load(from_, row_bytes, terms_, columns_);
            from_ = bytes_on(from_, STEP_TERMS<T> * row_bytes), terms_ -= STEP_TERMS<T>;
        }
    }

    __device__ void split(Fragment<float, 4> (&halves)[SLAB_STEPS<T>]) const {
#pragma unroll
        for (int step = 0; step < SLAB_STEPS<T>; step++) {
            halves[step] = steps_[step].fragment();
#pragma unroll
            for (int i = 0; i < 4; i++) // here, and not between the products
                asm volatile("" : "+f"(halves[step].high[i]), "+f"(halves[step].low[i]));
        }
    }
};

// The sums of a slab's first `steps`. The products overlap only if no branch lies between them, so
// each number of steps has code of its own.
template <int MOST, int ROWS, int ALL>
__device__ void multiply(float (&part)[ROWS / 8][4], const Fragment<float, 4> (&b)[ALL],
                         const Halves<ROWS> &a, int steps) {
    if constexpr (MOST > 1)
        if (steps < MOST) return multiply<MOST - 1>(part, b, a, steps);
    constexpr int STEP = STEP_BYTES / 16;
    const unsigned high = swizzled_operand(a.high), low = high + sizeof a.high / 16;
    group_begin();
#pragma unroll
    for (int step = 0; step < MOST; step++) {
        wgmma(part, b[step].low, high + step * STEP, step > 0);
        wgmma(part, b[step].high, low + step * STEP, true);
    }
#pragma unroll
    for (int step = 0; step < MOST; step++) wgmma(part, b[step].high, high + step * STEP, true);
    group_end<0>();
#pragma unroll
    for (int i = 0; i < ROWS / 2; i++) asm volatile("" : "+f"(part[i / 4][i % 4])::"memory");
}

// The consumers of a tile that ends at the edge share its rows of that.
template <int ROWS, int WARPS, class T>
__device__ void finish_rows(const dense_job &job, const gemm_tiles &tiles, Patch tile,
                            const Edge<T> &edge, unsigned warp) {
    constexpr int EACH = (ROWS + WARPS - 1) / WARPS;
    const int first = warp * EACH;
    if (ends_at_edge(tile, tiles, job.n) && first < tile.rows)
        edge.template multiply<EACH>(job, {tile.member_start, tile.top + first, tiles.width,
                                           min(EACH, tile.rows - first), job.n - tiles.width});
}

template <class T, int ROWS, int GROUPS>
__device__ void consume(const dense_job &job, const gemm_tiles &tiles,
                        Shared<T, ROWS, GROUPS> &shared, unsigned warp) {
    auto &ring = shared.ring;
    const int n = job.n;
    const auto patch_of = [&](unsigned piece) {
        Patch patch = tile_of(piece, n, tiles);
        patch.left += warp * BLOCK_COLUMNS<T>, patch.columns -= warp * BLOCK_COLUMNS<T>;
        return patch;
    };
    ColumnsAhead<T> ahead;
    ahead.open(job, patch_of(blockIdx.x));
    ahead.load(n);
    unsigned turn = 0;
    for (unsigned piece = blockIdx.x; piece < tiles.pieces; piece = piece_after(piece, tiles)) {
        const bool group_has_work =
            static_cast<int>(warp / 4 * GROUP_COLUMNS<T>) < tile_of(piece, n, tiles).columns;
        BlockSums<T, ROWS / BLOCK_ROWS, 1> sums;
#pragma unroll 1
        for (int terms = n; terms > 0; terms -= SLAB_TERMS<T>, turn++) {
            Fragment<float, 4> b[SLAB_STEPS<T>];
            ahead.split(b);
            if (terms <= SLAB_TERMS<T>) ahead.open(job, patch_of(piece_after(piece, tiles)));
            ahead.load(n);
            const Halves<ROWS> &a = ring.await_full(turn);
            if (group_has_work) {
                float part[ROWS / 8][4];
                multiply<SLAB_STEPS<T>>(part, b, a, (terms + STEP_TERMS<T> - 1U) / STEP_TERMS<T>);
#pragma unroll
                for (int i = 0; i < ROWS / 2; i++) sums.at[0][i / 4][i % 4] += part[i / 4][i % 4];
            }
            ring.release(turn);
        }
        const Patch patch = patch_of(piece);
        if (patch.columns > 0) sums.store(job, patch);
        if constexpr (TAKES_EDGE<T, ROWS, GROUPS>)
            finish_rows<ROWS, 4 * GROUPS>(job, tiles, tile_of(opaque(piece), n, tiles), shared.edge,
                                          warp);
    }
}

#endif

// Empty for any other target.
template <class T, int ROWS, int GROUPS>
__global__ void __launch_bounds__(threads_with(GROUPS), 1)
    wgmma_products([[maybe_unused]] const __grid_constant__ dense_job job,
                   [[maybe_unused]] const __grid_constant__ gemm_tiles tiles) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    extern __shared__ __align__(1024) unsigned char swizzled[];
    auto &shared = *reinterpret_cast<Shared<T, ROWS, GROUPS> *>(swizzled);
    shared.ring.open(32 * PRODUCERS, 128 * GROUPS);
    // The producers hand the registers that they do not need to the consumers.
    constexpr int FEW = 56, MANY = GROUPS == 2 ? 224 : 152;
    const unsigned warp = warp_in_block();
    if (warp < PRODUCERS) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(FEW));
        if (rows_are_aligned(static_cast<const T *>(job.operands[0]), job.n))
            produce<false>(job, tiles, shared, warp);
        else
            produce<true>(job, tiles, shared, warp);
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(MANY));
        consume(job, tiles, shared, warp - PRODUCERS);
    }
#endif
}

struct Instance {
    const void *kernel;
    int rows, groups, group_columns;
    bool takes_edge;
    size_t shared_bytes;

    // The columns that go to the tensor cores.
    int width(int n) const {
        const int edge = n % (groups * group_columns);
        const bool outlasts_ring = n > static_cast<int>(SLOTS) * SLAB_TERMS<Complex<float>>;
        return takes_edge && edge <= MOST_EDGE_COLUMNS && outlasts_ring && n <= MOST_EDGE_N
                   ? n - edge
                   : n;
    }

    // In proportion to the time for a member: the products, a start for each tile, and the edge.
    int64_t cost(int n) const {
        const int64_t all_groups = ceil_div(width(n), group_columns),
                      start = rows / 2 + 40 * groups;
        return ceil_div(n, rows) * (all_groups * rows + ceil_div(all_groups, groups) * start +
                                    (n - width(n)) * rows * 3 / 4);
    }

    cudaError_t plan(dense_shape shape, gemm_launch *launch) const {
        // This finds an empty kernel, and one that would wait for ever for registers.
        cudaFuncAttributes attributes;
        KERNEL_TRY(cudaFuncGetAttributes(&attributes, kernel));
        if (attributes.numRegs != registers_at_launch(groups)) return cudaErrorNotSupported;
        *launch = {kernel, static_cast<unsigned>(threads_with(groups)), shared_bytes, 0, {}};
        KERNEL_TRY(reserve_shared_from(90, kernel, shared_bytes));
        return share_out(shape, rows, groups * group_columns, width(shape.n), &launch->tiles);
    }
};

template <class T, int ROWS, int GROUPS> Instance instance() {
    return {(const void *)wgmma_products<T, ROWS, GROUPS>,
            ROWS,
            GROUPS,
            GROUP_COLUMNS<T>,
            TAKES_EDGE<T, ROWS, GROUPS>,
            sizeof(Shared<T, ROWS, GROUPS>)};
}

cudaError_t plan_cheapest(std::initializer_list<Instance> instances, dense_shape shape,
                          gemm_launch *launch) {
    const auto cheaper = [&](const Instance &a, const Instance &b) {
        return a.cost(shape.n) < b.cost(shape.n);
    };
    return std::min(instances, cheaper).plan(shape, launch);
}

} // namespace

cudaError_t gemm_plan_wgmma(dense_shape shape, gemm_launch *launch) {
    using C64 = Complex<float>;
    if (shape.type == KERNEL_F32)
        return plan_cheapest({instance<float, 80, 2>(), instance<float, 104, 2>(),
                              instance<float, 128, 2>(), instance<float, 72, 3>(),
                              instance<float, 80, 3>(), instance<float, 96, 3>()},
                             shape, launch);
    if (shape.type == KERNEL_C64)
        return plan_cheapest({instance<C64, 64, 2>(), instance<C64, 104, 2>(),
                              instance<C64, 128, 2>(), instance<C64, 136, 2>(),
                              instance<C64, 80, 3>(), instance<C64, 96, 3>(),
                              instance<C64, 104, 3>()},
                             shape, launch);
    return cudaErrorInvalidConfiguration;
}

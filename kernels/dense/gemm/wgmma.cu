// Each group of four consumers takes 64 real columns of a tile. An element of B serves one warp
// only, so it goes straight to that warp's registers, a slab ahead. A serves them all: the
// producers split it, once, into the two TF32 halves that tensor_product.cuh describes.
//
// Tensor cores truncate as they add. So each slab starts from zero, smallest products first, and
// joins the total by an ordinary rounded addition.
#include "kernels/dense/gemm/wgmma.h"

#include "kernels/dense/gemm/pipeline.cuh"
#include "kernels/dense/gemm/wgmma_tf32.cuh"
#include "kernels/warp_group.cuh"

namespace {

template <int ROWS> struct Halves { char high[ROWS][SLAB_BYTES], low[ROWS][SLAB_BYTES]; };

template <class T> constexpr int GROUP_COLUMNS = 4 * BLOCK_COLUMNS<T>;
constexpr int threads_with(int groups) { return 32 * PRODUCERS + 128 * groups; }
constexpr int registers_at_launch(int groups) { return 65536 / threads_with(groups) / 8 * 8; }

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

constexpr int SWIZZLE = 16, STEP_BYTES = 32;

// Splits, in place, the rows that this producer copied. A lane takes one step of one row, and puts
// its even numbers before its odd ones: that is the order of terms in blocks.cuh.
template <int ROWS> __device__ void split(Halves<ROWS> &slab, unsigned warp) {
    using Four = Pack<float, 4>;
    const unsigned lane = threadIdx.x % 32, place = lane / 8 * STEP_BYTES ^ lane % 8 * SWIZZLE;
#pragma unroll
    for (int first = 0; first < ROWS; first += PRODUCERS * BLOCK_ROWS) {
        if (first + warp * BLOCK_ROWS >= ROWS) break;
        const auto four = [&](char(*half)[SLAB_BYTES], int which) -> Four & {
            return reinterpret_cast<Four &>(
                half[first + warp * BLOCK_ROWS + lane % 8][place ^ which * sizeof(Four)]);
        };
        const Four given[] = {four(slab.high, 0), four(slab.high, 1)};
#pragma unroll
        for (int odd = 0; odd < 2; odd++) {
            Fragment<float, 4> halves;
#pragma unroll
            for (int i = 0; i < 4; i++) halves.set(i, given[i / 2].at[i % 2 * 2 + odd]);
            four(slab.high, odd) = {halves.high[0], halves.high[1], halves.high[2], halves.high[3]};
            four(slab.low, odd) = {halves.low[0], halves.low[1], halves.low[2], halves.low[3]};
        }
    }
}

// One slab arrives while the one before it is split.
template <class T, int ROWS>
__device__ void produce(const dense_job &job, const gemm_tiles &tiles, SlabRing<Halves<ROWS>> &ring,
                        unsigned warp) {
    const auto deliver = [&](unsigned turn) {
        __syncwarp();
        split(ring.slabs[turn % ring.SLOTS], warp);
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
        ring.full[turn % ring.SLOTS].arrive();
    };
    const unsigned turns =
        for_each_slab<T>(job, tiles, warp, [&](const Patch &tile, int k, unsigned turn) {
            copy_rows<SWIZZLE, T>(ring.await_empty(turn).high, job, tile, k, warp);
            commit_copies();
            await_copies<1>();
            if (turn > 0) deliver(turn - 1);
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

#ifndef ORDER
#define ORDER 1
#endif
// The groups take turns at the tensor cores, so that one adds up and splits while another
// multiplies. Left alone they fall into step, and the tensor cores wait for them all at once.
class Rota {
    static constexpr int PAIR = 256; // threads at a barrier: one group's and the next one's
    const int own_, next_;           // barriers; number 0 is __syncthreads's

  public:
    __device__ Rota(int group, int groups) : own_(1 + group), next_(1 + (group + 1) % groups) {
        if (group == groups - 1) pass_on();
#if ORDER == 3
        const unsigned t = clock();
        while ((unsigned)clock() - t < group * 800 + (group ? 4000 : 0)) {}
#endif
    }
    __device__ void await() const {
#if ORDER == 1 || ORDER == 2
        asm volatile("bar.sync %0, %1;" ::"r"(own_), "n"(PAIR) : "memory");
#endif
    }
    __device__ void pass_on() const {
#if ORDER == 1 || ORDER == 2
        asm volatile("bar.arrive %0, %1;" ::"r"(next_), "n"(PAIR) : "memory");
#endif
    }
};

// The sums of a slab's first `steps`. The products overlap only if no branch lies between them, so
// each number of steps has code of its own.
template <int MOST, int ROWS, int ALL>
__device__ void multiply(float (&part)[ROWS / 8][4], const Fragment<float, 4> (&b)[ALL],
                         const Halves<ROWS> &a, int steps, const Rota &rota) {
    if constexpr (MOST > 1)
        if (steps < MOST) return multiply<MOST - 1>(part, b, a, steps, rota);
    constexpr int STEP = STEP_BYTES / 16;
    const unsigned high = swizzled_operand(a.high), low = high + sizeof a.high / 16;
    group_begin();
#pragma unroll
    for (int step = 0; step < MOST; step++) {
        wgmma(part, b[step].low, high + step * STEP, step > 0);
        wgmma(part, b[step].high, low + step * STEP, true);
    }
    if (ORDER == 2) rota.pass_on();
#pragma unroll
    for (int step = 0; step < MOST; step++) wgmma(part, b[step].high, high + step * STEP, true);
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    if (ORDER != 2) rota.pass_on();
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
#pragma unroll
    for (int i = 0; i < ROWS / 2; i++) asm volatile("" : "+f"(part[i / 4][i % 4])::"memory");
}

template <class T, int GROUPS, int ROWS>
__device__ void consume(const dense_job &job, const gemm_tiles &tiles, SlabRing<Halves<ROWS>> &ring,
                        unsigned warp) {
    const int n = job.n;
    const auto patch_of = [&](unsigned piece) {
        Patch patch = tile_of(piece, n, tiles);
        patch.left += warp * BLOCK_COLUMNS<T>, patch.columns -= warp * BLOCK_COLUMNS<T>;
        return patch;
    };
    const Rota rota(warp / 4, GROUPS);
    ColumnsAhead<T> ahead;
    ahead.open(job, patch_of(blockIdx.x));
    ahead.load(n);
    unsigned turn = 0;
    for (unsigned piece = blockIdx.x; piece < tiles.pieces; piece += gridDim.x) {
        const bool group_has_work =
            static_cast<int>(warp / 4 * GROUP_COLUMNS<T>) < tile_of(piece, n, tiles).columns;
        BlockSums<T, ROWS / BLOCK_ROWS, 1> sums;
#pragma unroll 1
        for (int terms = n; terms > 0; terms -= SLAB_TERMS<T>, turn++) {
            Fragment<float, 4> b[SLAB_STEPS<T>];
            ahead.split(b);
            if (terms <= SLAB_TERMS<T>) ahead.open(job, patch_of(piece + gridDim.x));
            ahead.load(n);
            const Halves<ROWS> &a = ring.await_full(turn);
            rota.await();
            if (group_has_work) {
                float part[ROWS / 8][4];
                multiply<SLAB_STEPS<T>>(part, b, a, (terms + STEP_TERMS<T> - 1U) / STEP_TERMS<T>, rota);
#pragma unroll
                for (int i = 0; i < ROWS / 2; i++) sums.at[0][i / 4][i % 4] += part[i / 4][i % 4];
            } else {
                rota.pass_on();
            }
            ring.release(turn);
        }
        const Patch patch = patch_of(piece);
        if (patch.columns > 0) sums.store(job, patch);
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
    auto &ring = *reinterpret_cast<SlabRing<Halves<ROWS>> *>(swizzled);
    ring.open(PRODUCERS, 4 * GROUPS);
    // The producers hand the registers that they do not need to the consumers.
    constexpr int FEW = 56, MANY = GROUPS == 2 ? 224 : 152;
    const unsigned warp = warp_index();
    if (warp < PRODUCERS) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(FEW));
        produce<T>(job, tiles, ring, warp);
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(MANY));
        consume<T, GROUPS>(job, tiles, ring, warp - PRODUCERS);
    }
#endif
}

struct Instance {
    const void *kernel;
    int rows, groups, group_columns;
    size_t shared_bytes;

    // In proportion to the time for a member.
    int64_t cost(int n) const {
        const int64_t all_groups = ceil_div(n, group_columns);
        return ceil_div(n, rows) * (all_groups * rows + ceil_div(all_groups, groups) * 100);
    }

    cudaError_t plan(dense_shape shape, gemm_launch *launch) const {
        // This finds an empty kernel, and one that would wait for ever for registers.
        cudaFuncAttributes attributes;
        KERNEL_TRY(cudaFuncGetAttributes(&attributes, kernel));
        if (attributes.numRegs != registers_at_launch(groups)) return cudaErrorNotSupported;
        *launch = {kernel, 0, static_cast<unsigned>(threads_with(groups)), shared_bytes, {}};
        KERNEL_TRY(reserve(*launch, 90));
        return share_out(shape, rows, groups * group_columns, launch);
    }
};

template <class T, int ROWS, int GROUPS> Instance instance() {
    return {(const void *)wgmma_products<T, ROWS, GROUPS>, ROWS, GROUPS, GROUP_COLUMNS<T>,
            sizeof(SlabRing<Halves<ROWS>>)};
}

cudaError_t plan_cheapest(std::initializer_list<Instance> instances, dense_shape shape,
                          gemm_launch *launch) {
    const auto cheaper = [&](const Instance &a, const Instance &b) {
        return a.cost(shape.n) < b.cost(shape.n);
    };
    return std::min(instances, cheaper).plan(shape, launch);
}

} // namespace

#ifndef EXPERIMENT
cudaError_t gemm_plan_wgmma(dense_shape shape, gemm_launch *launch) {
    using C64 = Complex<float>;
    if (shape.type == KERNEL_F32)
        return plan_cheapest({instance<float, 80, 2>(), instance<float, 104, 2>(), instance<float, 128, 2>(), instance<float, 80, 3>(), instance<float, 96, 3>()}, shape, launch);
    if (shape.type == KERNEL_C64)
        return plan_cheapest({instance<C64, 64, 2>(), instance<C64, 104, 2>(), instance<C64, 136, 2>(), instance<C64, 80, 3>(), instance<C64, 96, 3>()}, shape, launch);
    return cudaErrorInvalidConfiguration;
}
#endif

// A block has a tile of 128 vectors, and walks over tiles of 128 matrices with an 8 x 8 part in
// each thread's registers. Both operands are packed tile by tile with k outermost, so a slab is one
// run.
#include "kernels/quadratic/fused.h"

#include "kernels/async_copy.cuh"
#include "kernels/each.cuh"
#include "kernels/grid_sum.cuh"
#include "kernels/occupancy.cuh"
#include "kernels/quadratic/outer_products.cuh"

namespace {

constexpr int TILE = 128, THREADS = 256, ACROSS = 16, OWN = TILE / ACROSS, BUFFERS = 3;
template <class R> constexpr int DEPTH = 64 / sizeof(R);

template <class R> __host__ __device__ int slabs_of(const forms &f) {
    return ceil_div(packed_length(&f), DEPTH<R>);
}

// A thread packs one sector's worth of a row, so that its reads use what they fetch.
template <class T> cudaError_t pack_matrices(T, forms f, RealOf<T> *out, cudaStream_t stream) {
    constexpr int RUN = 4;
    const int length = packed_length(&f), runs = slabs_of<RealOf<T>>(f) * DEPTH<RealOf<T>> / RUN;
    return launch_each(
        ceil_div(f.matrices, TILE) * TILE * runs, stream, [=] __device__(int64_t thread) {
            const int64_t run = thread / TILE, row = run / runs * TILE + thread % TILE;
#pragma unroll
            for (int i = 0; i < RUN; i++) {
                const int k = run % runs * RUN + i;
                out[(run * RUN + i) * TILE + thread % TILE] =
                    row >= f.matrices || k >= length ? 0 : packed_matrix<T>(f, row, k);
            }
        });
}

// A thread's rows or columns come in runs of 16 bytes, so that its loads do.
template <class R> __device__ inline int place_of(int own, int i) {
    constexpr int RUN = 16 / sizeof(R);
    return i / RUN * RUN * ACROSS + own * RUN + i % RUN;
}

template <class R>
__device__ inline void multiply_slab(const R *w, const R *q, int row, int column,
                                     R (&sums)[OWN][OWN]) {
    constexpr int RUN = 16 / sizeof(R);
#pragma unroll
    for (int k = 0; k < DEPTH<R>; k++) {
        Pack<R, RUN> a[OWN / RUN], b[OWN / RUN];
#pragma unroll
        for (int i = 0; i < OWN / RUN; i++) {
            a[i] =
                *reinterpret_cast<const Pack<R, RUN> *>(w + k * TILE + place_of<R>(row, i * RUN));
            b[i] = *reinterpret_cast<const Pack<R, RUN> *>(q + k * TILE +
                                                           place_of<R>(column, i * RUN));
        }
#pragma unroll
        for (int i = 0; i < OWN; i++)
#pragma unroll
            for (int j = 0; j < OWN; j++)
                add_product(sums[i][j], a[i / RUN].at[i % RUN], b[j / RUN].at[j % RUN]);
    }
}

template <class R, bool TABLE>
__global__ void __launch_bounds__(THREADS, sizeof(R) == 4 ? 2 : 1)
    fused_product(const __grid_constant__ forms f, const __grid_constant__ fused_forms layout) {
    constexpr int SLAB = DEPTH<R> * TILE;
    extern __shared__ int4 memory[];
    const auto buffer = [](int turn, int operand) {
        return reinterpret_cast<R *>(memory) + (turn % BUFFERS * 2 + operand) * SLAB;
    };
    // The maxima wait in shared memory, which leaves the registers to the product.
    Best<R> *bests = reinterpret_cast<Best<R> *>(buffer(0, 0) + 2 * BUFFERS * SLAB);
    const int slabs = slabs_of<R>(f), first_tile = blockIdx.y * layout.split.tiles_each,
              tiles = min(layout.split.tiles_each, layout.split.matrix_tiles - first_tile),
              row = threadIdx.x / ACROSS, column = threadIdx.x % ACROSS;
    const int64_t first_vector = static_cast<int64_t>(blockIdx.x) * TILE;
    const R *w = static_cast<const R *>(layout.packed_w) +
                 static_cast<int64_t>(blockIdx.x) * slabs * SLAB,
            *q = static_cast<const R *>(layout.packed_q) +
                 static_cast<int64_t>(first_tile) * slabs * SLAB;
    const R *undo_of = static_cast<const R *>(layout.undo);
    int fetched = 0, fetched_slab = 0;
    const auto fetch = [&] {
        for (int i = threadIdx.x; fetched < tiles * slabs && i < SLAB * sizeof(R) / 16;
             i += THREADS) {
            copy_async(reinterpret_cast<int4 *>(buffer(fetched, 0)) + i,
                       reinterpret_cast<const int4 *>(w + fetched_slab * SLAB) + i, true);
            copy_async(reinterpret_cast<int4 *>(buffer(fetched, 1)) + i,
                       reinterpret_cast<const int4 *>(q + static_cast<int64_t>(fetched) * SLAB) + i,
                       true);
        }
        commit_copies();
        fetched++, fetched_slab = fetched_slab + 1 < slabs ? fetched_slab + 1 : 0;
    };
    for (int i = 0; i < BUFFERS - 1; i++) fetch();
    if (threadIdx.x < TILE) bests[threadIdx.x] = Best<R>::none();

    for (int tile = 0, turn = 0; tile < tiles; tile++) {
        R sums[OWN][OWN] = {};
        for (int slab = 0; slab < slabs; slab++, turn++) {
            await_copies<BUFFERS - 2>();
            __syncthreads();
            fetch();
            multiply_slab(buffer(turn, 0), buffer(turn, 1), row, column, sums);
        }
        const int first_matrix = (first_tile + tile) * TILE;
#pragma unroll
        for (int i = 0; i < OWN; i++) {
            const int64_t vector = first_vector + place_of<R>(row, i);
            const R undo = TABLE && vector < f.vectors ? __ldg(undo_of + vector) : 1;
            Best<R> best = Best<R>::none();
#pragma unroll
            for (int j = 0; j < OWN; j++) {
                const int matrix = first_matrix + place_of<R>(column, j);
                if (matrix >= f.matrices) continue;
                if (TABLE && vector < f.vectors)
                    static_cast<R *>(f.values)[vector * f.matrices + matrix] =
                        sums[i][j] * undo * undo;
                best.offer_later(sums[i][j], matrix);
            }
            if (TABLE || !__any_sync(~0U, !(best.value <= bests[place_of<R>(row, i)].value)))
                continue;
            best.template gather_over_lanes<ACROSS>();
            __syncwarp(); // every lane has read what one now writes
            if (column == 0) bests[place_of<R>(row, i)].offer(best);
        }
    }
    if (TABLE) return;
    __syncthreads();

    const int64_t vector = first_vector + threadIdx.x;
    const bool has_vector = threadIdx.x < TILE && vector < f.vectors;
    if (has_vector)
        partial_at<R>(layout.partials, f.vectors, blockIdx.y, vector) = bests[threadIdx.x];
    if (!is_last_block(layout.counters + blockIdx.x, gridDim.y) || !has_vector) return;
    const Best<R> best = best_of_splits<R>(layout.partials, f.vectors, vector, gridDim.y);
    static_cast<R *>(f.values)[vector] = best.value * undo_of[vector] * undo_of[vector];
    f.index[vector] = best.index;
}

template <class R>
constexpr size_t SHARED_BYTES = 2 * BUFFERS *DEPTH<R> *TILE * sizeof(R) + TILE * sizeof(Best<R>);

template <class R> auto kernel_for(const forms &f) {
    return f.wants_table ? fused_product<R, true> : fused_product<R, false>;
}

} // namespace

cudaError_t fused_lay_out(forms f, fused_forms *out) {
    return for_type(f.type, [&](auto element) {
        using R = RealOf<decltype(element)>;
        int at_once = 0;
        KERNEL_TRY(reserve_shared(kernel_for<R>(f), SHARED_BYTES<R>));
        KERNEL_TRY(resident_blocks(kernel_for<R>(f), THREADS, SHARED_BYTES<R>, &at_once));
        out->split = split_table(ceil_div(f.vectors, TILE), ceil_div(f.matrices, TILE), at_once, 1);
        const size_t tile_bytes = slabs_of<R>(f) * DEPTH<R> * TILE * sizeof(R);
        out->q_bytes = out->split.matrix_tiles * tile_bytes;
        out->w_bytes = out->split.vector_tiles * tile_bytes;
        out->undo_bytes = f.vectors * sizeof(R);
        out->partial_bytes = f.vectors * out->split.splits * sizeof(Best<R>);
        out->counter_bytes = out->split.vector_tiles * sizeof(unsigned);
        return cudaSuccess;
    });
}

cudaError_t fused_prepare(forms f, const fused_forms *layout, cudaStream_t stream) {
    return for_type(f.type, [&](auto element) {
        return pack_matrices(element, f, static_cast<RealOf<decltype(element)> *>(layout->packed_q),
                             stream);
    });
}

cudaError_t fused_launch(forms f, const fused_forms *layout, cudaStream_t stream) {
    return for_type(f.type, [&](auto element) {
        using R = RealOf<decltype(element)>;
        KERNEL_TRY(launch_outer_products<decltype(element)>(
            f, {}, {layout->packed_w, layout->undo, TILE, slabs_of<R>(f) * DEPTH<R>, TILE}, false,
            stream));
        kernel_for<R>(f)<<<dim3(layout->split.vector_tiles, layout->split.splits), THREADS,
                           SHARED_BYTES<R>, stream>>>(f, *layout);
        return cudaGetLastError();
    });
}

// A block has a tile of 128 vectors, and walks over tiles of 128 matrices, 8 packed elements at a
// step. Each of its eight warps has 32 vectors and 64 matrices. Their sums leave no registers for a
// warp that only fetches, so they take turns at that.
#include "kernels/quadratic/fp64.h"

#include "kernels/each.cuh"
#include "kernels/grid_sum.cuh"
#include "kernels/mma.cuh"
#include "kernels/occupancy.cuh"
#include "kernels/quadratic/outer_products.cuh"
#include "kernels/ring.cuh"

namespace {

constexpr int TILE = 128, STEP = 8, WARPS = 8, THREADS = 32 * WARPS, WARP_VECTORS = 32,
              WARP_MATRICES = 64, ROWS = WARP_VECTORS / 8, COLUMNS = WARP_MATRICES / 8;

// A step of W is a row for each element, padded so that four rows start in different banks. A step
// of Q is each matrix's 8 elements, in the order 0, 4, 1, 5 and so on. Either way, 16 bytes are two
// registers in the order that mma takes them.
constexpr int W_STRIDE = TILE + 4, W_STEP = STEP * W_STRIDE, Q_STEP = TILE * STEP,
              BUFFER_BYTES = (W_STEP + Q_STEP) * sizeof(double);

// The ring has eight buffers, or four on a card with no room for those.
constexpr int MOST_RING_BITS = 3;

size_t shared_bytes(const fp64_forms &layout) { return BUFFER_BYTES << layout.ring_bits; }

// The padding repeats the last matrix, which loses every tie to it.
template <class T>
cudaError_t pack_matrices(const forms &f, const fp64_forms &layout, cudaStream_t stream) {
    const int length = packed_length(&f), depth = layout.steps * STEP;
    double *out = static_cast<double *>(layout.packed_q);
    return launch_each(layout.q_bytes / sizeof(double), stream, [=] __device__(int64_t at) {
        const int64_t row = at / depth;
        const int k = at - row * depth;
        out[row / TILE * TILE * depth + k / STEP * Q_STEP + row % TILE * STEP + k % 4 * 2 +
            k % STEP / 4] = k < length ? packed_matrix<T>(f, min(row, f.matrices - 1), k) : 0;
    });
}

// With g = lane / 4 and t = lane % 4, sums[m][n][2 h + c] is for the warp's vector 16 m + 2 g + h
// and its matrix 8 n + 2 t + c.
using Sums = double[ROWS / 2][COLUMNS][4];

// `w` and `q` are at the lane's first pair.
__device__ inline void multiply_step(Sums &sums, const double *w, const double *q) {
    const auto pair = [](const double *at) { return *reinterpret_cast<const double2 *>(at); };
    double a[ROWS / 2][4];
#pragma unroll
    for (int m = 0; m < ROWS / 2; m++) {
        const double2 first = pair(w + 16 * m), second = pair(w + 16 * m + 4 * W_STRIDE);
        a[m][0] = first.x, a[m][1] = first.y, a[m][2] = second.x, a[m][3] = second.y;
    }
#pragma unroll
    for (int n = 0; n < COLUMNS; n++) {
        const double2 b = pair(q + 8 * n * STEP);
#pragma unroll
        for (int m = 0; m < ROWS / 2; m++) mma(sums[m][n], a[m], {b.x, b.y});
    }
}

// Two neighbours in a row of the table, in one store where they are aligned.
__device__ inline void store_pair(double *at, double2 values, int room) {
    if (room >= 2 && reinterpret_cast<uintptr_t>(at) % sizeof values == 0) {
        *reinterpret_cast<double2 *>(at) = values;
        return;
    }
    if (room >= 1) at[0] = values.x;
    if (room >= 2) at[1] = values.y;
}

template <bool TABLE>
__global__ void __launch_bounds__(THREADS, 1)
    fp64_product(const __grid_constant__ forms f, const __grid_constant__ fp64_forms layout) {
    extern __shared__ __align__(128) char buffers[];
    __shared__ Ring<1 << MOST_RING_BITS> ring;
    __shared__ Best<double> bests[TILE / WARP_MATRICES][TILE];
    if (threadIdx.x == 0) ring.open(WARPS);
    __syncthreads();
    await_kernel_before();
    fence_for_async_units();
    const BlockShare share = block_share(f, layout.split, layout.choice, TILE);
    if (share.tiles <= 0) return;

    const int warp = warp_in_block(), lane = threadIdx.x % 32, steps = layout.steps,
              turns = share.tiles * steps;
    const auto at_turn = [&](int turn) {
        return RingTurn{turn & ((1 << layout.ring_bits) - 1), turn >> layout.ring_bits};
    };
    const auto buffer = [&](int turn) { return buffers + at_turn(turn).slot * BUFFER_BYTES; };
    const auto fetch = [&](int turn) {
        if (turn % WARPS != warp || turn >= turns) return;
        constexpr int W_BYTES = W_STEP * sizeof(double), Q_BYTES = BUFFER_BYTES - W_BYTES;
        const int64_t w_step = static_cast<int64_t>(share.vector_tile) * steps + turn % steps,
                      q_step = static_cast<int64_t>(share.first_tile) * steps + turn;
        ring.begin_filling(at_turn(turn), BUFFER_BYTES);
        ring.copy(at_turn(turn), buffer(turn),
                  static_cast<const char *>(layout.packed_w) + w_step * W_BYTES, W_BYTES);
        ring.copy(at_turn(turn), buffer(turn) + W_BYTES,
                  static_cast<const char *>(layout.packed_q) + q_step * Q_BYTES, Q_BYTES);
        ring.end_filling(at_turn(turn));
    };
    // Two buffers are left for the warps to drift apart in.
    const int ahead = (1 << layout.ring_bits) - 2;
    for (int turn = 0; turn < ahead; turn++) fetch(turn);

    const int side = warp / (TILE / WARP_VECTORS),
              own_vector = warp % (TILE / WARP_VECTORS) * WARP_VECTORS + lane / 4 * 2;
    const auto place_of = [&](int row) { return own_vector + row / 2 * 16 + row % 2; };
    const int64_t first_vector = static_cast<int64_t>(share.vector_tile) * TILE;
    const double *undo_of = static_cast<const double *>(layout.undo);
    Best<double> best[ROWS];
    double undo[ROWS];
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        best[row] = Best<double>::none();
        undo[row] = TABLE ? undo_of[min(first_vector + place_of(row), f.vectors - 1)] : 1;
    }
    for (int tile = share.first_tile, turn = 0; turn < turns; tile++) {
        Sums sums = {};
        for (int step = 0; step < steps; step++, turn++) {
            fetch(turn + ahead);
            const double *w = reinterpret_cast<const double *>(buffer(turn));
            ring.await(at_turn(turn));
            multiply_step(sums, w + lane % 4 * W_STRIDE + own_vector,
                          w + W_STEP + side * WARP_MATRICES * STEP + 2 * lane);
            ring.release(at_turn(turn));
        }
#pragma unroll
        for (int row = 0; row < ROWS; row++) {
            const int64_t vector = first_vector + place_of(row);
#pragma unroll
            for (int n = 0; n < COLUMNS; n++) {
                const int matrix = tile * TILE + side * WARP_MATRICES + 8 * n + lane % 4 * 2;
                const double *pair = sums[row / 2][n] + row % 2 * 2;
                if constexpr (TABLE) {
                    store_pair(static_cast<double *>(f.values) + vector * f.matrices + matrix,
                               {pair[0] * undo[row] * undo[row], pair[1] * undo[row] * undo[row]},
                               vector < f.vectors ? static_cast<int>(f.matrices) - matrix : 0);
                } else {
                    best[row].offer_later(pair[0], matrix);
                    best[row].offer_later(pair[1], matrix + 1);
                }
            }
        }
    }
    if constexpr (!TABLE) {
#pragma unroll
        for (int row = 0; row < ROWS; row++) {
            best[row].template gather_over_lanes<4>();
            if (lane % 4 == 0) bests[side][place_of(row)] = best[row];
        }
        __syncthreads();
        const int64_t place = first_vector + threadIdx.x;
        const bool has_vector = threadIdx.x < TILE && place < share.vectors;
        const int64_t vector = has_vector ? chosen_vector(layout.choice, place) : 0;
        const double factor = has_vector ? undo_of[vector] : 0;
        if (has_vector) {
            Best<double> both = bests[0][threadIdx.x];
            both.offer(bests[1][threadIdx.x]);
            partial_at<double>(layout.partials, share.vectors, share.split, place) = both;
        }
        if (!is_last_block(layout.counters + share.vector_tile, share.splits) || !has_vector)
            return;
        const Best<double> all =
            best_of_splits<double>(layout.partials, share.vectors, place, share.splits);
        static_cast<double *>(f.values)[vector] = all.value * factor * factor;
        f.index[vector] = all.index;
    }
}

auto kernel_for(const forms &f) { return f.wants_table ? fp64_product<true> : fp64_product<false>; }

} // namespace

cudaError_t fp64_lay_out(forms f, fp64_forms *layout) {
    const auto kernel = kernel_for(f);
    size_t room = 0;
    int at_once = 0;
    KERNEL_TRY(can_overlap(kernel, &layout->overlaps));
    KERNEL_TRY(shared_room(kernel, &room));
    layout->ring_bits = MOST_RING_BITS;
    if (shared_bytes(*layout) > room) layout->ring_bits--;
    KERNEL_TRY(reserve_shared_from(80, kernel, shared_bytes(*layout)));
    KERNEL_TRY(resident_blocks(kernel, THREADS, shared_bytes(*layout), &at_once));
    layout->steps = ceil_div(packed_length(&f), STEP);
    const table_split split = layout->split =
        split_table(ceil_div(f.vectors, TILE), ceil_div(f.matrices, TILE), at_once, 1);
    layout->q_bytes = sizeof(double) * split.matrix_tiles * layout->steps * Q_STEP;
    layout->w_bytes = sizeof(double) * split.vector_tiles * layout->steps * W_STEP;
    layout->undo_bytes = sizeof(double) * f.vectors;
    layout->partial_bytes = sizeof(Best<double>) * split.vector_tiles * TILE * split.splits;
    layout->counter_bytes = sizeof(unsigned) * split.vector_tiles;
    return cudaSuccess;
}

cudaError_t fp64_prepare(forms f, const fp64_forms *layout, cudaStream_t stream) {
    return f.type == KERNEL_F64 ? pack_matrices<double>(f, *layout, stream)
                                : pack_matrices<Complex<double>>(f, *layout, stream);
}

cudaError_t fp64_launch(forms f, const fp64_forms *layout, cudaStream_t stream) {
    const auto pack = f.type == KERNEL_F64 ? launch_outer_products<double>
                                           : launch_outer_products<Complex<double>>;
    KERNEL_TRY(pack(f, layout->choice,
                    {layout->packed_w, layout->undo, TILE, layout->steps * STEP, W_STRIDE},
                    layout->overlaps && layout->choice.list, stream));
    return launch_overlapping(layout->overlaps, kernel_for(f),
                              dim3(layout->split.vector_tiles, layout->split.splits), THREADS,
                              shared_bytes(*layout), stream, f, *layout);
}

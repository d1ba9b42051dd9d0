// Each group of four warps has 64 vectors, and one more warp fetches slabs into a ring. Where there
// is room, W's slabs stay in shared memory and only Q's are fetched: that is what keeps d = 16 off
// the limit of L2.
#include "kernels/quadratic/tensor.h"

#include "kernels/grid_sum.cuh"
#include "kernels/occupancy.cuh"

#include "kernels/quadratic/bounds.cuh"
#include "kernels/ring.cuh"

#include <algorithm>

namespace {

constexpr int MOST_BUFFERS = 8, GROUP_VECTORS = 64, Q_PIECE_BYTES = TILE_MATRICES * PIECE_ROW_BYTES,
              Q_SLAB_BYTES = 2 * Q_PIECE_BYTES;

enum Output { TABLE, MAXIMA, BOUNDS };

// Q's buffers, and then W's.
size_t shared_bytes(const tensor_forms &layout) {
    return layout.ring_size * Q_SLAB_BYTES + (layout.keeps_w ? layout.slabs : layout.ring_size) *
                                                 layout.tile_vectors * SLAB_ROW_BYTES;
}

// The two halves of a block's users take turns to start their tiles, so that one takes its maxima
// while the other multiplies. Left alone they keep in step, and the tensor cores idle meanwhile.
template <int USERS> struct Relay {
    int half;

    __device__ void await_turn() const {
        asm volatile("bar.sync %0, %1;" ::"r"(1 + half), "n"(USERS) : "memory");
    }
    __device__ void hand_over() const {
        asm volatile("bar.arrive %0, %1;" ::"r"(2 - half), "n"(USERS) : "memory");
    }
};

// Takes a vector's scale off a sum, but only as far as vector_scale would leave it. Taking off the
// matrix's then gives a number that is in range if the form is.
__device__ inline float rescale_of(float scale) {
    return fminf(fmaxf(__frcp_rn(scale) * __frcp_rn(scale), 0x1p-64F), 0x1p64F);
}

// Takes off the rest.
__device__ inline double undo_of(float scale) {
    const double root = __frcp_rn(scale);
    return scale > 0 ? root * root * __frcp_rn(rescale_of(scale)) : 0;
}

template <int VECTORS, Output OUTPUT>
__device__ inline void multiply_slab(float (&sums)[GROUP_SUMS], const char *w, const char *q,
                                     bool adds) {
    // Each piece of the slab has two steps of 16.
    const auto multiply = [&](int w_piece, int q_piece, int step, bool adds_step) {
        group_multiply(sums, w + w_piece * VECTORS * PIECE_ROW_BYTES + step * 2 * SQUARE_BYTES,
                       q + q_piece * Q_PIECE_BYTES + step * 2 * SQUARE_BYTES, adds_step);
    };
    group_begin();
    if constexpr (OUTPUT == BOUNDS) {
#pragma unroll
        for (int k = 0; k < 4; k++) multiply(k / 2, k / 2, k % 2, adds || k > 0);
    } else {
#pragma unroll
        for (int k = 0; k < 2; k++) {
            multiply(1, 0, k, adds || k > 0);
            multiply(0, 1, k, true);
            multiply(0, 0, k, true);
        }
    }
    group_end<1>();
}

// What a thread keeps for one of its two vectors.
template <Output OUTPUT> struct Row {
    int64_t vector;
    float rescale;
    double undo;
    Best<float> best;
    Leaders leaders;

    // `sums` and `scales` are those of a group of matrices.
    __device__ void take(const forms &f, const float (&sums)[GROUP], const float (&scales)[GROUP],
                         int group, float slack) {
        float highest = -INFINITY;
#pragma unroll
        for (int m = 0; m < GROUP; m++) {
            const int matrix = group * GROUP + m;
            if (OUTPUT == BOUNDS) highest = fmaxf(highest, bound_of(sums[m], slack, scales[m]));
            // fminf makes infinity of a NaN, so that it is not hidden.
            const float value = fminf(sums[m] * rescale * scales[m], INFINITY);
            if (OUTPUT == MAXIMA && value > best.value) best = {value, matrix};
            if (OUTPUT == TABLE && vector < f.vectors && matrix < f.matrices)
                static_cast<float *>(f.values)[vector * f.matrices + matrix] = value * undo;
        }
        // The padding repeats the last matrix, and would look like a crowd around it.
        if (OUTPUT == BOUNDS)
            leaders.offer(group * GROUP < static_cast<int>(f.matrices) ? highest : -INFINITY,
                          group);
    }
};

// The blocks of a cooperative launch share the packing of W. That saves a launch, which is much of
// a small case.
__device__ inline void pack_vectors_together(const forms &f, const tensor_forms &layout,
                                             void *memory) {
    constexpr int ROWS = 8;
    const auto grid = cooperative_groups::this_grid();
    for (int first = grid.block_rank() * ROWS; first < gridDim.x * layout.tile_vectors;
         first += grid.num_blocks() * ROWS) {
        if (f.type == KERNEL_F32)
            pack_rows<float, false, TENSOR_SPLIT>(f, layout, first, ROWS, memory);
        else
            pack_rows<Complex<float>, false, TENSOR_SPLIT>(f, layout, first, ROWS, memory);
        __syncthreads();
    }
    grid.sync();
}

template <int VECTORS, Output OUTPUT, tensor_way WAY>
__global__ void __launch_bounds__(2 * VECTORS + 32, 1)
    tensor_product(const __grid_constant__ forms f, const __grid_constant__ tensor_forms layout) {
    constexpr int USERS = 2 * VECTORS, W_SLAB_BYTES = VECTORS * SLAB_ROW_BYTES;
    constexpr bool HAS_TOTALS = OUTPUT != BOUNDS && VECTORS == 128;
    extern __shared__ __align__(128) char buffers[];
    __shared__ Ring<MOST_BUFFERS> ring;
    const int slabs = layout.slabs, ring_size = layout.ring_size;
    const auto q_buffer = [&](RingTurn turn) { return buffers + turn.slot * Q_SLAB_BYTES; };
    const auto w_buffer = [&](RingTurn turn, int slab) {
        return buffers + ring_size * Q_SLAB_BYTES +
               (layout.keeps_w ? slab : turn.slot) * W_SLAB_BYTES;
    };
    const int warp = warp_in_block(), lane = threadIdx.x % 32;
    if (threadIdx.x == USERS) ring.open(USERS / 32);
    if constexpr (WAY == TENSOR_SPLIT_ALONE) {
        pack_vectors_together(f, layout, buffers);
    } else {
        __syncthreads();
        if (OUTPUT == BOUNDS) let_next_kernel_start();
        await_kernel_before();
    }
    if (OUTPUT == BOUNDS && is_called_off(layout)) return;
    const BlockShare share = block_share(f, layout.split, choice_of<WAY>(layout), VECTORS);
    const int first_tile = share.first_tile, tiles = share.tiles;
    const int64_t first_vector = static_cast<int64_t>(share.vector_tile) * VECTORS;
    if (WAY == TENSOR_SPLIT_CHOSEN && tiles <= 0) return;

    if (warp == USERS / 32) {
        const char *w = static_cast<const char *>(layout.packed_w) +
                        first_vector * slabs * SLAB_ROW_BYTES,
                   *q = static_cast<const char *>(layout.packed_q);
        const int pieces = OUTPUT == BOUNDS ? pieces_of(f) : slabs,
                  stride =
                      OUTPUT != BOUNDS || type_is_single(f.type) ? Q_SLAB_BYTES : Q_PIECE_BYTES;
        const auto piece_at = [&](int tile, int piece) {
            return q + (static_cast<int64_t>(tile) * pieces + piece) * stride;
        };
        fence_for_async_units();
        RingTurn turn;
        for (int tile = first_tile; tile < first_tile + tiles; tile++)
            for (int slab = 0; slab < slabs; slab++, turn = turn.next(ring_size)) {
                const bool needs_w = tile == first_tile || !layout.keeps_w;
                char *to = q_buffer(turn);
                ring.begin_filling(turn, Q_SLAB_BYTES + needs_w * W_SLAB_BYTES);
                if constexpr (OUTPUT == BOUNDS) {
                    // An odd piece comes twice, and the second time meets zeros in W.
                    ring.copy(turn, to, piece_at(tile, 2 * slab), Q_PIECE_BYTES);
                    ring.copy(turn, to + Q_PIECE_BYTES,
                              piece_at(tile, min(2 * slab + 1, pieces - 1)), Q_PIECE_BYTES);
                } else {
                    ring.copy(turn, to, piece_at(tile, slab), Q_SLAB_BYTES);
                }
                if (needs_w)
                    ring.copy(turn, w_buffer(turn, slab), w + slab * W_SLAB_BYTES, W_SLAB_BYTES);
                ring.end_filling(turn);
            }
    } else {
        Row<OUTPUT> rows[2];
#pragma unroll
        for (int h = 0; h < 2; h++) {
            const int64_t vector = first_vector + 16 * warp + 8 * h + lane / 4;
            const float scale = OUTPUT == BOUNDS ? 1 : layout.w_scales[vector];
            rows[h] = {vector, rescale_of(scale), OUTPUT == TABLE ? undo_of(scale) : 0,
                       Best<float>::none(), Leaders::none()};
        }
        const float slack = screening_slack(slabs);
        float sums[GROUP_SUMS] = {};
        const Relay<USERS> relay{warp / (USERS / 64)};
        if (layout.lead > 0 && relay.half == 1) relay.hand_over();
        RingTurn turn, before;
        for (int tile = first_tile; tile < first_tile + tiles; tile++) {
            const float4 *scales =
                reinterpret_cast<const float4 *>(layout.q_scales) +
                (static_cast<int64_t>(tile) * TILE_MATRICES + GROUP * (lane % 4)) / 4;
            asm volatile("prefetch.global.L1 [%0];" ::"l"(scales + lane / 4 % 4 * 8));
            float totals[GROUP_SUMS] = {};
            if (layout.lead > 0) relay.await_turn();
            for (int first = 0; first < slabs;) {
                const int end = HAS_TOTALS ? min(first + SLABS_A_SUM, slabs) : slabs;
                for (int slab = first; slab < end; slab++) {
                    const char *w =
                        w_buffer(turn, slab) + warp / 4 * GROUP_VECTORS * PIECE_ROW_BYTES;
                    ring.await(turn);
                    multiply_slab<VECTORS, OUTPUT>(sums, w, q_buffer(turn), slab > first);
                    if (slab > first) ring.release(before);
                    if (slab + 1 == layout.lead) relay.hand_over();
                    before = turn, turn = turn.next(ring_size);
                }
                group_finish(sums);
                ring.release(before);
#pragma unroll
                for (int i = 0; i < GROUP_SUMS; i++)
                    totals[i] = HAS_TOTALS ? totals[i] + sums[i] : sums[i];
                first = end;
            }
#pragma unroll
            for (int run = 0; run < TILE_MATRICES / 32; run++) {
                const float4 low = __ldg(scales + 8 * run), high = __ldg(scales + 8 * run + 1);
#pragma unroll
                for (int h = 0; h < 2; h++) {
                    const float *at = (HAS_TOTALS ? totals : sums) + 16 * run + 2 * h;
                    rows[h].take(f, {at[0], at[1], at[4], at[5], at[8], at[9], at[12], at[13]},
                                 {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w},
                                 tile * (TILE_MATRICES / GROUP) + 4 * run + lane % 4, slack);
                }
            }
        }
        if (layout.lead > 0 && relay.half == 0) relay.await_turn();
#pragma unroll
        for (Row<OUTPUT> &row : rows) {
            if (OUTPUT == MAXIMA) row.best.template gather_over_lanes<4>();
            if (row.vector >= share.vectors) continue;
            if (OUTPUT == MAXIMA && lane % 4 == 0)
                partial_at<float>(layout.partials, share.vectors, share.split, row.vector) =
                    row.best;
            if (OUTPUT == BOUNDS)
                static_cast<Leaders *>(
                    layout.partials)[4 * (row.vector * gridDim.y + blockIdx.y) + lane % 4] =
                    row.leaders;
        }
    }
    if constexpr (OUTPUT == MAXIMA) {
        const int64_t vector = first_vector + threadIdx.x;
        const bool has_vector = threadIdx.x < VECTORS && vector < share.vectors;
        const float scale = has_vector ? layout.w_scales[vector] : 0;
        if (!is_last_block(layout.counters + share.vector_tile, share.splits) || !has_vector)
            return;
        const Best<float> best =
            best_of_splits<float>(layout.partials, share.vectors, vector, share.splits);
        const int64_t given = chosen_vector(choice_of<WAY>(layout), vector);
        static_cast<float *>(f.values)[given] = best.value * undo_of(scale);
        f.index[given] = best.index;
    }
}

using Kernel = void (*)(forms, tensor_forms);

template <int VECTORS> Kernel kernel_for(const forms &f, tensor_way way) {
    return way == TENSOR_BOUNDS         ? tensor_product<VECTORS, BOUNDS, TENSOR_BOUNDS>
           : way == TENSOR_SPLIT_CHOSEN ? tensor_product<VECTORS, MAXIMA, TENSOR_SPLIT_CHOSEN>
           : f.wants_table              ? tensor_product<VECTORS, TABLE, TENSOR_SPLIT>
                                        : tensor_product<VECTORS, MAXIMA, TENSOR_SPLIT>;
}

Kernel kernel_for(const forms &f, const tensor_forms &layout) {
    if (layout.way == TENSOR_SPLIT_ALONE)
        return f.wants_table ? tensor_product<128, TABLE, TENSOR_SPLIT_ALONE>
                             : tensor_product<128, MAXIMA, TENSOR_SPLIT_ALONE>;
    return layout.tile_vectors == 128 ? kernel_for<128>(f, layout.way)
                                      : kernel_for<256>(f, layout.way);
}

template <bool OF_Q, tensor_way WAY>
cudaError_t pack_split(const forms &f, const tensor_forms &layout, cudaStream_t stream) {
    return f.type == KERNEL_F32 ? launch_packing<float, OF_Q, WAY>(f, layout, stream)
                                : launch_packing<Complex<float>, OF_Q, WAY>(f, layout, stream);
}

// The ring that brings both W and Q. It is smaller on a card such as a GeForce.
int plain_ring_size(int room, int tile_vectors) {
    return std::min(room / (tile_vectors * SLAB_ROW_BYTES + Q_SLAB_BYTES), 4);
}

// For blocks that walk over several tiles: keeps W, if that leaves Q's ring no smaller.
void keep_w_if_it_fits(int room, tensor_forms *layout) {
    const int buffers =
        (room - layout->slabs * layout->tile_vectors * SLAB_ROW_BYTES) / Q_SLAB_BYTES;
    if (buffers < layout->ring_size) return;
    layout->keeps_w = true;
    layout->ring_size = std::min(buffers, MOST_BUFFERS);
    // Two buffers are left for the fetches in flight.
    if (layout->slabs > 1) layout->lead = std::min(layout->slabs, layout->ring_size - 2);
}

} // namespace

cudaError_t tensor_lay_out(forms f, tensor_forms *layout) {
    const Kernel kernel = kernel_for(f, *layout);
    const int vectors = layout->tile_vectors;
    int at_once = 0;
    layout->slabs = ceil_div(pieces_of(f), layout->way == TENSOR_BOUNDS ? 2 : 1);
    if (layout->way != TENSOR_BOUNDS && vectors != 128 && layout->slabs > SLABS_A_SUM)
        return cudaErrorInvalidValue;
    // The ring below is sized to fit.
    KERNEL_TRY(reserve_shared_from(80, kernel, 0));
    KERNEL_TRY(can_overlap(kernel, &layout->overlaps));
    size_t room = 0;
    KERNEL_TRY(shared_room(kernel, &room));
    layout->ring_size = plain_ring_size(room, vectors);
    layout->keeps_w = false;
    layout->lead = 0;
    if (layout->ring_size < 2) return cudaErrorLaunchOutOfResources;
    KERNEL_TRY(resident_blocks(kernel, 2 * vectors + 32, shared_bytes(*layout), &at_once));
    // A tile of bounds is quicker, so starting a block counts for more.
    const int start = layout->way == TENSOR_BOUNDS ? 4 : 1;
    const table_split split = layout->split = split_table(
        ceil_div(f.vectors, vectors), ceil_div(f.matrices, TILE_MATRICES), at_once, start);
    if (split.tiles_each > 1) keep_w_if_it_fits(room, layout);

    if (layout->way == TENSOR_SPLIT_ALONE &&
        static_cast<int64_t>(split.vector_tiles) * split.splits > at_once)
        return cudaErrorCooperativeLaunchTooLarge;
    const size_t q_rows = static_cast<size_t>(split.matrix_tiles) * TILE_MATRICES,
                 w_rows = static_cast<size_t>(split.vector_tiles) * vectors;
    layout->q_bytes =
        q_rows * pieces_of(f) * (type_is_single(f.type) ? SLAB_ROW_BYTES : PIECE_ROW_BYTES);
    layout->w_bytes = w_rows * layout->slabs * SLAB_ROW_BYTES;
    layout->q_scale_bytes = q_rows * sizeof(float);
    layout->w_scale_bytes = w_rows * sizeof(float);
    layout->partial_bytes =
        w_rows * split.splits *
        (layout->way == TENSOR_BOUNDS ? 4 * sizeof(Leaders) : sizeof(Best<float>));
    layout->counter_bytes = split.vector_tiles * sizeof(unsigned);
    return cudaSuccess;
}

cudaError_t tensor_prepare(forms f, const tensor_forms *layout, cudaStream_t stream) {
    return pack_split<true, TENSOR_SPLIT>(f, *layout, stream);
}

cudaError_t tensor_launch(forms f, const tensor_forms *layout, cudaStream_t stream) {
    const Kernel kernel = kernel_for(f, *layout);
    const dim3 blocks(layout->split.vector_tiles, layout->split.splits),
        threads(2 * layout->tile_vectors + 32);
    if (layout->way == TENSOR_SPLIT_ALONE) {
        void *arguments[] = {&f, const_cast<tensor_forms *>(layout)};
        return cudaLaunchCooperativeKernel((const void *)kernel, blocks, threads, arguments,
                                           shared_bytes(*layout), stream);
    }
    if (layout->way == TENSOR_SPLIT)
        KERNEL_TRY((pack_split<false, TENSOR_SPLIT>(f, *layout, stream)));
    if (layout->way == TENSOR_SPLIT_CHOSEN)
        KERNEL_TRY((pack_split<false, TENSOR_SPLIT_CHOSEN>(f, *layout, stream)));
    return launch_overlapping(layout->overlaps, kernel, blocks, threads, shared_bytes(*layout),
                              stream, f, *layout);
}

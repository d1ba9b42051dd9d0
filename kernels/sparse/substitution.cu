#include "kernels/sparse/substitution.h"

#include "kernels/each.cuh"

namespace {

// Blocks may start in any order. With tickets, a tile that is waited for has always started.
__device__ inline unsigned take_ticket(const substitution &s) {
    __shared__ unsigned ticket;
    if (threadIdx.x == 0) ticket = atomicAdd(s.counters, 1);
    __syncthreads();
    return ticket;
}

__device__ inline void wait_for_turn(const int32_t *counters, const tile &t) {
    for (int32_t count = 0; threadIdx.x == 0 && count < t.waits_for;)
        asm volatile("ld.acquire.gpu.s32 %0, [%1];"
                     : "=r"(count)
                     : "l"(counters + t.waits_on)
                     : "memory");
    __syncthreads();
}

__device__ inline void count_as_done(int32_t *counters, const tile &t) {
    __syncthreads();
    if (threadIdx.x == 0)
        asm volatile("red.release.gpu.add.s32 [%0], 1;" ::"l"(counters + t.counts_in) : "memory");
}

// This thread's entries of the tile. Those that no other block will read need not stay in the
// cache.
template <bool IS_READ_ONCE, class Value>
__device__ inline void hold_entries(const substitution &s, const tile &t,
                                    Value (&held)[TILE_STEPS]) {
    const int active = t.rows << t.lane_bits, me = threadIdx.x;
    const Value *values = static_cast<const Value *>(s.values) + t.first_value + me;
#pragma unroll
    for (int step = 0; step < TILE_STEPS; step++)
        held[step] = me >= active || step >= t.steps ? 0
                     : IS_READ_ONCE                  ? __ldcs(values + step * active)
                                                     : __ldg(values + step * active);
}

// Everything but the tile's input is loaded before it waits, so that little more than one read and
// one write lie between a front and its parent.
template <class Value> __global__ void __launch_bounds__(TILE_THREADS) apply_tiles(substitution s) {
    __shared__ double input[TILE_WIDEST];
    const tile t = s.tiles[take_ticket(s)];
    const int lanes = 1 << t.lane_bits, me = threadIdx.x, lane = me & (lanes - 1),
              row = me >> t.lane_bits;
    Value held[TILE_STEPS];
    hold_entries<true>(s, t, held);
    const int32_t from = me < t.columns ? s.slots[t.first_input + me] : -1,
                  to = row < t.rows && lane == 0 ? s.slots[t.first_output + row] : -1;

    wait_for_turn(s.counters + 1, t);
    input[me] = from < 0 ? 0 : __ldcg(s.work + from);
    __syncthreads();

    double sums[2] = {};
#pragma unroll
    for (int step = 0; step < TILE_STEPS; step++)
        if (step < t.steps) sums[step % 2] += held[step] * input[step * lanes + lane];
    double sum = sums[0] + sums[1];
    for (int apart = lanes / 2; apart > 0; apart /= 2) sum += __shfl_xor_sync(~0U, sum, apart);
    if (to >= 0) atomicAdd(s.work + to, sum);
    count_as_done(s.counters + 1, t);
}

// The same for one group. A tile's groups take their tickets in a row, so it is read from memory
// once. In reading and writing slots, neighbouring threads take one slot's values.
template <class Value>
__global__ void __launch_bounds__(TILE_THREADS) apply_tiles_to_groups(substitution s, int groups) {
    constexpr int SLOTS_AT_ONCE = TILE_THREADS / TILE_GROUP;
    __shared__ int32_t from[TILE_WIDEST], to[TILE_THREADS];
    // First the input, and then each thread's sums. The padding spreads a slot over the banks.
    __shared__ double staged[TILE_GROUP][TILE_THREADS + 2];
    const unsigned ticket = take_ticket(s), group = ticket % groups;
    const tile t = s.tiles[ticket / groups];
    const int lanes = 1 << t.lane_bits, me = threadIdx.x, member = me % TILE_GROUP;
    int32_t *counters = s.counters + 1 + size_t{group} * s.counter_count;
    double *work = s.work + size_t{group} * 3 * s.n * TILE_GROUP + member;
    Value held[TILE_STEPS];
    hold_entries<false>(s, t, held);
    if (me < t.columns) from[me] = s.slots[t.first_input + me];
    if (me < t.rows) to[me] = s.slots[t.first_output + me];

    wait_for_turn(counters, t);
#pragma unroll
    for (int pass = 0; pass < TILE_WIDEST / SLOTS_AT_ONCE; pass++) {
        const int column = pass * SLOTS_AT_ONCE + me / TILE_GROUP;
        staged[member][column] =
            column < t.columns ? __ldcg(work + int64_t{from[column]} * TILE_GROUP) : 0;
    }
    __syncthreads();

    double sums[TILE_GROUP] = {};
#pragma unroll
    for (int step = 0; step < TILE_STEPS; step++) {
        if (step >= t.steps || me >> t.lane_bits >= t.rows) break;
#pragma unroll
        for (int i = 0; i < TILE_GROUP; i++)
            sums[i] += held[step] * staged[i][step * lanes + (me & (lanes - 1))];
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < TILE_GROUP; i++) staged[i][me] = sums[i];
    __syncthreads();
    for (int row = me / TILE_GROUP; row < t.rows; row += SLOTS_AT_ONCE) {
        double sum = 0;
        for (int lane = 0; lane < lanes; lane++) sum += staged[member][row * lanes + lane];
        atomicAdd(work + int64_t{to[row]} * TILE_GROUP, sum);
    }
    count_as_done(counters, t);
}

// Where element i of all the groups' slots is, when a third of the slots is counted for each.
template <int WIDTH> struct Element {
    int64_t slot, column, place;
    __device__ Element(int64_t i, int64_t n) {
        const int64_t group = WIDTH == 1 ? 0 : i / (n * WIDTH);
        slot = i / WIDTH - group * n;
        column = group * WIDTH + i % WIDTH;
        place = i + 2 * group * n * WIDTH;
    }
};

// WIDTH is how many values a slot holds.
template <int WIDTH, class T>
cudaError_t launch(substitution s, int columns, const T *b, T *x, cudaStream_t stream) {
    const int groups = substitution_groups(columns);
    const int64_t n = s.n, third = n * WIDTH, counters = int64_t{groups} * s.counter_count + 1,
                  elements = groups * third;
    KERNEL_TRY(
        launch_each(elements > counters ? elements : counters, stream, [=] __device__(int64_t i) {
            if (i < counters) s.counters[i] = 0;
            if (i >= elements) return;
            const Element<WIDTH> at(i, n);
            const slot_source row = s.rows[at.slot];
            s.work[at.place] = at.column < columns ? b[at.column * n + row.index] * row.scale : 0;
            s.work[third + at.place] = s.work[2 * third + at.place] = 0;
        }));
    if (WIDTH == 1) {
        const auto kernel = s.has_single_values ? apply_tiles<float> : apply_tiles<double>;
        kernel<<<s.tile_count, TILE_THREADS, 0, stream>>>(s);
    } else {
        const auto kernel =
            s.has_single_values ? apply_tiles_to_groups<float> : apply_tiles_to_groups<double>;
        kernel<<<s.tile_count * groups, TILE_THREADS, 0, stream>>>(s, groups);
    }
    KERNEL_TRY(cudaGetLastError());
    return launch_each(elements, stream, [=] __device__(int64_t i) {
        const Element<WIDTH> at(i, n);
        const slot_source unknown = s.columns[at.slot];
        if (at.column < columns)
            x[at.column * n + unknown.index] = s.work[2 * third + at.place] * unknown.scale;
    });
}

template <class T>
cudaError_t launch_as(substitution s, int columns, const void *b, void *x, cudaStream_t stream) {
    const auto chosen = columns == 1 ? launch<1, T> : launch<TILE_GROUP, T>;
    return chosen(s, columns, static_cast<const T *>(b), static_cast<T *>(x), stream);
}

} // namespace

cudaError_t substitution_launch(substitution s, kernel_type type, int columns, const void *b,
                                void *x, cudaStream_t stream) {
    return (type == KERNEL_F32 ? launch_as<float> : launch_as<double>)(s, columns, b, x, stream);
}

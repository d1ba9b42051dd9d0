#include "kernels/sparse/substitution.h"

#include "kernels/each.cuh"

namespace {

__device__ inline int32_t acquire(const int32_t *counter) {
    int32_t count;
    asm volatile("ld.acquire.gpu.s32 %0, [%1];" : "=r"(count) : "l"(counter) : "memory");
    return count;
}

// Everything but the tile's input is loaded before it waits, so that little more than one read and
// one write lie between a front and its parent.
template <class Value> __global__ void __launch_bounds__(TILE_THREADS) apply_tiles(substitution s) {
    __shared__ int32_t turn;
    __shared__ double input[TILE_WIDEST];
    // Blocks may start in any order. With tickets, a tile that is waited for has always started.
    if (threadIdx.x == 0) turn = atomicAdd(&s.counters[s.counter_count], 1);
    __syncthreads();
    const tile t = s.tiles[turn];
    const int lanes = 1 << t.lane_bits, active = t.rows << t.lane_bits, me = threadIdx.x,
              lane = me & (lanes - 1);
    const Value *values = static_cast<const Value *>(s.values) + t.first_value + me;
    Value held[TILE_STEPS];
#pragma unroll
    for (int step = 0; step < TILE_STEPS; step++)
        held[step] = me < active && step < t.steps ? __ldcs(values + step * active) : 0;
    const int32_t from = me < t.columns ? s.slots[t.first_input + me] : -1,
                  to =
                      me < active && lane == 0 ? s.slots[t.first_output + (me >> t.lane_bits)] : -1;

    if (me == 0 && t.waits_for > 0)
        while (acquire(&s.counters[t.waits_on]) < t.waits_for) continue;
    __syncthreads();
    input[me] = from < 0 ? 0 : __ldcg(s.work + from);
    __syncthreads();

    double sums[2] = {};
#pragma unroll
    for (int step = 0; step < TILE_STEPS; step++)
        if (step < t.steps) sums[step % 2] += held[step] * input[step * lanes + lane];
    double sum = sums[0] + sums[1];
    for (int apart = lanes / 2; apart > 0; apart /= 2) sum += __shfl_xor_sync(~0U, sum, apart);
    if (to >= 0) atomicAdd(s.work + to, sum);
    __syncthreads();
    if (me == 0)
        asm volatile("red.release.gpu.add.s32 [%0], 1;" ::"l"(&s.counters[t.counts_in]) : "memory");
}

template <class T> cudaError_t launch(substitution s, const T *b, T *x, cudaStream_t stream) {
    const int64_t n = s.n;
    KERNEL_TRY(launch_each(n > s.counter_count ? n : s.counter_count + 1, stream,
                           [=] __device__(int64_t i) {
                               if (i <= s.counter_count) s.counters[i] = 0;
                               if (i >= n) return;
                               s.work[i] = b[s.rows[i].index] * s.rows[i].scale;
                               s.work[n + i] = s.work[2 * n + i] = 0;
                           }));
    const auto kernel = s.has_single_values ? apply_tiles<float> : apply_tiles<double>;
    kernel<<<s.tile_count, TILE_THREADS, 0, stream>>>(s);
    KERNEL_TRY(cudaGetLastError());
    return launch_each(n, stream, [=] __device__(int64_t i) {
        x[s.columns[i].index] = s.work[2 * n + i] * s.columns[i].scale;
    });
}

} // namespace

cudaError_t substitution_launch(substitution s, kernel_type type, const void *b, void *x,
                                cudaStream_t stream) {
    return type == KERNEL_F32
               ? launch(s, static_cast<const float *>(b), static_cast<float *>(x), stream)
               : launch(s, static_cast<const double *>(b), static_cast<double *>(x), stream);
}

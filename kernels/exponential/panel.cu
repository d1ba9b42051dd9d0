// A thread has 16 bytes of each input row. The step is bound by L2: each entry of A fetches one row
// of the panel.
#include "kernels/exponential/panel.h"

#include "kernels/each.cuh"

namespace {

constexpr int THREADS = 256, BATCH = 6;

template <class T> __device__ inline T *address(const panel &p, int64_t row, int column) {
    return reinterpret_cast<T *>(static_cast<char *>(p.at) + row * p.row_bytes) + column;
}

// WHOLE says that the panels are aligned, and their width a multiple of N.
template <class T, int N, bool WHOLE>
__device__ inline Pack<T, N> fetch(const panel_step &step, const panel &p, int row, int column) {
    Pack<T, N> got;
    if (WHOLE && p.at) {
#pragma unroll
        for (int i = 0; i < sizeof got / 16; i++)
            reinterpret_cast<int4 *>(&got)[i] =
                __ldcg(reinterpret_cast<const int4 *>(address<T>(p, row, column)) + i);
        return got;
    }
#pragma unroll
    for (int j = 0; j < N; j++)
        got.at[j] = !p.at                     ? step.first + column + j == row
                    : column + j < step.width ? address<T>(p, row, column)[j]
                                              : 0;
    return got;
}

template <class T, int N, bool WHOLE>
__device__ inline void deliver(const panel_step &step, int row, int column,
                               const Pack<T, N> &values) {
    T *to = address<T>(step.out, row, column);
    if constexpr (WHOLE) {
#pragma unroll
        for (int i = 0; i < sizeof values / 16; i++) {
            const int4 word = reinterpret_cast<const int4 *>(&values)[i];
            if (step.is_last)
                __stcs(reinterpret_cast<int4 *>(to) + i, word);
            else
                __stcg(reinterpret_cast<int4 *>(to) + i, word);
        }
    } else {
#pragma unroll
        for (int j = 0; j < N; j++)
            if (column + j < step.width) to[j] = values.at[j];
    }
}

template <class Value, class In, class Out, bool WHOLE>
__global__ void __launch_bounds__(THREADS)
    horner_step(const __grid_constant__ panel_step step, unsigned log2_threads_a_row) {
    constexpr int N = 16 / sizeof(In);
    const uint64_t thread = static_cast<uint64_t>(blockIdx.x) * THREADS + threadIdx.x;
    const int row = thread >> log2_threads_a_row,
              column = (thread & ((1U << log2_threads_a_row) - 1)) * N;
    if (row >= step.a.rows || column >= step.width) return;
    if (WHOLE) __builtin_assume(step.in.at != nullptr);

    Out sum[N] = {};
    const auto add = [&](Out value, const Pack<In, N> &from) {
#pragma unroll
        for (int j = 0; j < N; j++) sum[j] += value * from.at[j];
    };
    const int end = step.without_a ? 0 : __ldg(step.a.row_starts + row + 1);
    for (int i = __ldg(step.a.row_starts + row); i < end; i += BATCH) {
        int source[BATCH];
        Pack<In, N> from[BATCH] = {};
#pragma unroll
        for (int j = 0; j < BATCH; j++)
            source[j] = i + j < end ? __ldg(step.a.columns + i + j) : -1;
#pragma unroll
        for (int j = 0; j < BATCH; j++)
            if (source[j] >= 0) from[j] = fetch<In, N, WHOLE>(step, step.in, source[j], column);
#pragma unroll
        for (int j = 0; j < BATCH; j++)
            add(source[j] >= 0 ? __ldg(values_of<Value>(step.a) + i + j) : 0, from[j]);
    }
    if (step.shift != 0) add(-step.shift, fetch<In, N, WHOLE>(step, step.in, row, column));

    Pack<Out, N> result = fetch<Out, N, WHOLE>(step, step.base, row, column);
    const Out scale = step.scale, factor = step.factor;
#pragma unroll
    for (int j = 0; j < N; j++) result.at[j] = scale * (result.at[j] + factor * sum[j]);
    deliver<Out, N, WHOLE>(step, row, column, result);
}

bool is_aligned(const panel &p) {
    return (reinterpret_cast<uintptr_t>(p.at) | p.row_bytes) % 16 == 0;
}

template <class Value, class In, class Out>
cudaError_t launch(const panel_step &step, cudaStream_t stream) {
    constexpr int N = 16 / sizeof(In);
    unsigned log2_threads_a_row = 0;
    while (N << log2_threads_a_row < step.width) log2_threads_a_row++;
    const int64_t blocks =
        ceil_div(static_cast<int64_t>(step.a.rows) << log2_threads_a_row, THREADS);
    if (step.in.at && step.width % N == 0 && is_aligned(step.in) && is_aligned(step.base) &&
        is_aligned(step.out))
        horner_step<Value, In, Out, true><<<blocks, THREADS, 0, stream>>>(step, log2_threads_a_row);
    else
        horner_step<Value, In, Out, false>
            <<<blocks, THREADS, 0, stream>>>(step, log2_threads_a_row);
    return cudaGetLastError();
}

template <class T> cudaError_t add_diagonal(T, panel_step step, cudaStream_t stream) {
    return launch_each(step.width, stream, [=] __device__(int64_t column) {
        *address<T>(step.out, step.first + column, column) += step.scale;
    });
}

} // namespace

cudaError_t panel_step_launch(panel_step step, cudaStream_t stream) {
    if (step.a.type == KERNEL_F32) return launch<float, float, float>(step, stream);
    if (step.out.type == KERNEL_F32) return launch<double, float, float>(step, stream);
    return step.in.at && step.in.type == KERNEL_F32 ? launch<double, float, double>(step, stream)
                                                    : launch<double, double, double>(step, stream);
}

cudaError_t panel_diagonal_launch(panel_step step, cudaStream_t stream) {
    return for_real_type(step.out.type,
                         [&](auto element) { return add_diagonal(element, step, stream); });
}

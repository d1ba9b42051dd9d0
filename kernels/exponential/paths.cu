#include "kernels/exponential/paths.h"

#include "kernels/occupancy.cuh"
#include "kernels/scalar.cuh"

namespace {

constexpr int THREADS = 512;

template <class T> struct Path {
    T weight;
    int end;
};

template <class T> size_t shared_bytes(int rows) {
    return 2 * MOST_OPEN_PATHS * sizeof(Path<T>) + rows * sizeof(T);
}

// A block for each row. Paths that meet are not merged, since few do while the power is sparse.
template <class Value, class T>
__global__ void __launch_bounds__(THREADS) follow_paths(const __grid_constant__ paths_job job) {
    extern __shared__ double memory[];
    __shared__ int counts[DEEPEST_PATHS + 1];
    Path<T> *lists = reinterpret_cast<Path<T> *>(memory);
    T *sums = reinterpret_cast<T *>(lists + 2 * MOST_OPEN_PATHS);
    const kernel_csr &a = job.a;
    const int row = blockIdx.x;
    for (int column = threadIdx.x; column < a.rows; column += THREADS) sums[column] = column == row;
    if (threadIdx.x <= DEEPEST_PATHS) counts[threadIdx.x] = threadIdx.x == 0;
    if (threadIdx.x == 0) lists[0] = {1, row};
    __syncthreads();

    for (int level = 0; level < job.depth; level++) {
        const Path<T> *open = lists + level % 2 * MOST_OPEN_PATHS;
        Path<T> *next = lists + (level + 1) % 2 * MOST_OPEN_PATHS;
        const bool keeps = level + 1 < job.depth;
        for (int p = threadIdx.x; p < counts[level]; p += THREADS) {
            const int from = open[p].end, begin = a.row_starts[from], end = a.row_starts[from + 1];
            const T weight = open[p].weight * static_cast<T>(job.factors[level]);
            int place = keeps ? atomicAdd(&counts[level + 1], end - begin + (job.shift != 0)) : 0;
            const auto reach = [&](int column, T value) {
                atomicAdd(sums + column, weight * value);
                if (keeps) next[place++] = {weight * value, column};
            };
            constexpr int BATCH = 6;
            for (int i = begin; i < end; i += BATCH) {
                int column[BATCH];
                Value value[BATCH];
#pragma unroll
                for (int j = 0; j < BATCH; j++) {
                    column[j] = i + j < end ? __ldg(a.columns + i + j) : -1;
                    value[j] = i + j < end ? __ldg(values_of<Value>(a) + i + j) : 0;
                }
#pragma unroll
                for (int j = 0; j < BATCH; j++)
                    if (column[j] >= 0) reach(column[j], value[j]);
            }
            if (job.shift != 0) reach(from, -job.shift);
        }
        __syncthreads();
    }

    Value *out = static_cast<Value *>(job.out) + static_cast<int64_t>(row) * a.rows;
    for (int column = threadIdx.x; column < a.rows; column += THREADS) {
        const int within = column & (job.width - 1);
        __stcs(reinterpret_cast<T *>(out + column - within) + within, sums[column]);
    }
}

template <class Visit>
cudaError_t for_kernel(kernel_type of_a, kernel_type type, int rows, Visit visit) {
    if (of_a == KERNEL_F32) return visit(follow_paths<float, float>, shared_bytes<float>(rows));
    if (type == KERNEL_F32) return visit(follow_paths<double, float>, shared_bytes<float>(rows));
    return visit(follow_paths<double, double>, shared_bytes<double>(rows));
}

} // namespace

cudaError_t paths_reserve(kernel_type of_a, kernel_type type, int32_t rows) {
    return for_kernel(of_a, type, rows,
                      [](auto kernel, size_t bytes) { return reserve_shared(kernel, bytes); });
}

cudaError_t paths_launch(paths_job job, cudaStream_t stream) {
    return for_kernel(job.a.type, job.type, job.a.rows, [&](auto kernel, size_t bytes) {
        kernel<<<job.a.rows, THREADS, bytes, stream>>>(job);
        return cudaGetLastError();
    });
}

#include "kernels/exponential/square.h"

#include "kernels/grid_sum.cuh"

namespace {

// Each kernel has a block for each row.
constexpr int THREADS = 256;

__device__ inline double largest_in_warp(double value) {
    return over_lanes<32>(value, [](double a, double b) { return larger(a, b); });
}

template <class From, class To>
__global__ void add_up(int n, const __grid_constant__ square_sum sum, To *out) {
    const int64_t first = static_cast<int64_t>(blockIdx.x) * n;
#pragma unroll 2
    for (int column = threadIdx.x; column < n; column += THREADS) {
        double total = 0;
#pragma unroll
        for (int i = MOST_TERMS - 1; i >= 0; i--)
            if (i < sum.count)
                total +=
                    sum.factors[i] * static_cast<const From *>(sum.matrices[i])[first + column];
        if (column == blockIdx.x) total += sum.identity;
        out[first + column] = sum.absolute ? fabs(total) : total;
    }
}

template <class T>
__global__ void survey(int n, const T *matrix, double identity, square_survey *out) {
    const int64_t first = static_cast<int64_t>(blockIdx.x) * n;
    double row_sum = 0, largest = 0;
#pragma unroll 4
    for (int column = threadIdx.x; column < n; column += THREADS) {
        const double size = fabs(matrix[first + column] + (column == blockIdx.x ? identity : 0));
        row_sum += size;
        largest = larger(largest, size);
    }
    for (int column = threadIdx.x; column < n && !isfinite(largest); column += THREADS) {
        if (isfinite(matrix[first + column])) continue;
        atomicMax(reinterpret_cast<unsigned long long *>(&out->fault), ~(first + column));
        break;
    }
    largest = largest_in_warp(largest);
    if (threadIdx.x % 32 == 0) raise_to(&out->largest, largest);
    row_sum = sum_over_block({row_sum, 0}).x;
    if (threadIdx.x == 0) raise_to(&out->row_sum, row_sum);
}

template <class T>
__global__ void accumulate(int n, const T *__restrict__ term, T *__restrict__ sum, double *out) {
    const int64_t first = static_cast<int64_t>(blockIdx.x) * n;
    double largest = 0;
#pragma unroll 4
    for (int column = threadIdx.x; column < n; column += THREADS) {
        const T value = term[first + column];
        sum[first + column] += value;
        largest = larger(largest, fabs(value));
    }
    largest = largest_in_warp(largest);
    if (threadIdx.x % 32 == 0) raise_to(out, largest);
}

} // namespace

cudaError_t square_sum_launch(int64_t n, kernel_type from, square_sum sum, kernel_type to,
                              void *out, cudaStream_t stream) {
    return for_real_type(from, [&](auto source) {
        using From = decltype(source);
        return for_real_type(to, [&](auto element) {
            add_up<From><<<n, THREADS, 0, stream>>>(n, sum, static_cast<decltype(element) *>(out));
            return cudaGetLastError();
        });
    });
}

cudaError_t square_survey_launch(int64_t n, kernel_type type, const void *matrix, double identity,
                                 square_survey *out, cudaStream_t stream) {
    return for_real_type(type, [&](auto element) {
        survey<<<n, THREADS, 0, stream>>>(n, static_cast<const decltype(element) *>(matrix),
                                          identity, out);
        return cudaGetLastError();
    });
}

cudaError_t square_accumulate_launch(int64_t n, kernel_type type, const void *term, void *sum,
                                     double *largest, cudaStream_t stream) {
    return for_real_type(type, [&](auto element) {
        using T = decltype(element);
        accumulate<<<n, THREADS, 0, stream>>>(n, static_cast<const T *>(term),
                                              static_cast<T *>(sum), largest);
        return cudaGetLastError();
    });
}

#include "kernels/exponential/probes.h"

#include "kernels/grid_sum.cuh"

namespace {

constexpr int THREADS = 512, WARPS = THREADS / 32;

__device__ inline double sign_at(uint64_t row, int probe) {
    uint64_t bits = (row + 1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 31) * 0xD6E8FEB86659FD93U;
    bits = (bits ^ bits >> 29) * 0xD6E8FEB86659FD93U;
    return bits >> (32 + probe) & 1 ? 1 : -1;
}

// A warp for each row, and a lane for each probe.
template <class T>
__global__ void next_term(kernel_csr a, double shift, int k, const double *__restrict__ last,
                          double *__restrict__ next, double *__restrict__ sum, probe_squares *out) {
    const int probe = threadIdx.x % 32, warp = threadIdx.x / 32;
    const int64_t row = static_cast<int64_t>(blockIdx.x) * WARPS + warp;
    const auto before = [&](int64_t at) {
        return k == 1 ? sign_at(at, probe) : last[at * PROBES + probe];
    };
    double term = 0, total = 0;
    if (row < a.rows) {
#pragma unroll 4
        for (int i = a.row_starts[row]; i < a.row_starts[row + 1]; i++)
            term += values_of<T>(a)[i] * before(a.columns[i]);
        if (shift != 0) term -= shift * before(row);
        next[row * PROBES + probe] = term /= k;
        sum[row * PROBES + probe] = total =
            term + (k == 1 ? before(row) : sum[row * PROBES + probe]);
    }
    const double2 squares = sum_over_block({term * term, total * total});
    if (threadIdx.x < 2)
        atomicAdd(probe == 0 ? &out->term : &out->sum, probe == 0 ? squares.x : squares.y);
}

} // namespace

cudaError_t probes_launch(kernel_csr a, double shift, int k, double *scratch, probe_squares *out,
                          cudaStream_t stream) {
    const int64_t size = static_cast<int64_t>(a.rows) * PROBES;
    return for_real_type(a.type, [&](auto element) {
        next_term<decltype(element)><<<ceil_div(a.rows, WARPS), THREADS, 0, stream>>>(
            a, shift, k, scratch + (k + 1) % 2 * size, scratch + k % 2 * size, scratch + 2 * size,
            out);
        return cudaGetLastError();
    });
}

#include "kernels/matmul/epilogue.h"

#include "kernels/matmul/elements.cuh"
#include "kernels/scalar.cuh"

#include <algorithm>

namespace {

constexpr int THREADS = 256, MOST_GRID_ROWS = 65535;

// The members of C follow one another, so its rows are evenly spaced through the batch.
template <matmul_type TYPE> __global__ void finish(matmul_product p, bool sets_bias) {
    using Output = OutputOf<TYPE>;
    const int64_t column = static_cast<int64_t>(blockIdx.x) * THREADS + threadIdx.x;
    if (column >= p.n) return;
    for (int64_t row = blockIdx.y; row < p.batch * p.m; row += gridDim.y) {
        Output &c = static_cast<Output *>(p.c)[row * p.ldc + column];
        c = sets_bias ? static_cast<const Output *>(p.bias)[column]
                      : Output(activated(static_cast<SumOf<TYPE>>(c), p.activation));
    }
}

cudaError_t launch(const matmul_product &p, bool sets_bias, cudaStream_t stream) {
    const dim3 blocks(ceil_div(p.n, THREADS),
                      std::min<int64_t>(ceil_div(p.batch * p.m, 4), MOST_GRID_ROWS));
    return with_matmul_type(p.type, [&](auto type) {
        finish<decltype(type)::value><<<blocks, THREADS, 0, stream>>>(p, sets_bias);
        return cudaGetLastError();
    });
}

} // namespace

cudaError_t matmul_bias_launch(const matmul_product *product, cudaStream_t stream) {
    return launch(*product, true, stream);
}

cudaError_t matmul_activation_launch(const matmul_product *product, cudaStream_t stream) {
    return launch(*product, false, stream);
}

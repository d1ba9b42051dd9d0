// Runs a function object once for each index.
#pragma once

#include "kernels/scalar.cuh"

template <class Body> __global__ void each_index(int64_t count, Body body) {
    const int64_t i = static_cast<int64_t>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < count) body(i);
}

template <class Body> cudaError_t launch_each(int64_t count, cudaStream_t stream, Body body) {
    if (count > 0) each_index<<<ceil_div(count, 256), 256, 0, stream>>>(count, body);
    return cudaGetLastError();
}

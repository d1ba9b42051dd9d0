#include "kernels/dense/pointers.h"

#include "kernels/scalar.cuh"

static __global__ void list_pointers(pointer_lists lists, int64_t batch, void **out) {
    const int64_t i = static_cast<int64_t>(blockIdx.x) * blockDim.x + threadIdx.x;
#pragma unroll
    for (int list = 0; list < MOST_POINTER_LISTS; list++)
        if (list < lists.count && i < batch)
            out[list * batch + i] = static_cast<char *>(lists.base[list]) + i * lists.stride[list];
}

cudaError_t pointers_launch(pointer_lists lists, int64_t batch, void **out, cudaStream_t stream) {
    list_pointers<<<ceil_div(batch, 256), 256, 0, stream>>>(lists, batch, out);
    return cudaGetLastError();
}

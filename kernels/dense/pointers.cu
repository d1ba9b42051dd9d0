#include "kernels/dense/pointers.h"

#include "kernels/each.cuh"

cudaError_t pointers_launch(pointer_lists lists, int64_t batch, void **out, cudaStream_t stream) {
    return launch_each(batch, stream, [=] __device__(int64_t i) {
#pragma unroll
        for (int list = 0; list < MOST_POINTER_LISTS; list++)
            if (list < lists.count)
                out[list * batch + i] =
                    static_cast<char *>(lists.base[list]) + i * lists.stride[list];
    });
}

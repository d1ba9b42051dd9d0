// Packs the vectors in their own precision, tile by tile with k outermost.
#pragma once

#include "kernels/overlap.cuh"
#include "kernels/quadratic/forms.cuh"
#include "kernels/quadratic/share.cuh"

// A tile is `depth` rows, `stride` apart, with a column for each vector. The padding is not
// written.
struct OuterProducts {
    void *packed, *undo;
    int tile_vectors, depth, stride;
};

// A block takes this many vectors, one for each of its neighbouring threads, so that they write
// whole sectors.
constexpr int PACKED_TOGETHER = 8;

template <class T>
__global__ void pack_outer_products(const __grid_constant__ forms f, vector_choice choice,
                                    OuterProducts out) {
    using R = RealOf<T>;
    __shared__ T vectors[PACKED_TOGETHER][LARGEST_D + 1];
    let_next_kernel_start();
    await_kernel_before();
    const int place = blockIdx.x * PACKED_TOGETHER + threadIdx.x;
    const bool has_vector = place < chosen_count(f, choice);
    const int64_t vector = has_vector ? chosen_vector(choice, place) : 0,
                  tile = place / out.tile_vectors;
    for (int i = threadIdx.y; i < f.d && has_vector; i += 32)
        vectors[threadIdx.x][i] = static_cast<const T *>(f.w)[vector * f.d + i];
    __syncthreads();
    if (!has_vector) return;
    pack_vector(f, vectors[threadIdx.x], threadIdx.y,
                static_cast<R *>(out.packed) + tile * out.depth * out.stride +
                    place % out.tile_vectors,
                out.stride, static_cast<R *>(out.undo) + vector);
}

template <class T>
cudaError_t launch_outer_products(const forms &f, vector_choice choice, OuterProducts out,
                                  bool overlaps, cudaStream_t stream) {
    return launch_overlapping(overlaps, pack_outer_products<T>,
                              ceil_div(f.vectors, PACKED_TOGETHER), dim3(PACKED_TOGETHER, 32), 0,
                              stream, f, choice, out);
}

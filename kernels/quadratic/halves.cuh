// Q and W in FP16, laid out as the tensor cores read them from shared memory.
//
// A slab is 64 halves of each row of a tile: 64 packed elements, or 32 and then what their rounding
// left. Within it, each 8 rows are eight squares of 8 x 8 halves, one after another.
#pragma once

#include "kernels/overlap.cuh"
#include "kernels/quadratic/forms.cuh"
#include "kernels/quadratic/tensor.h"

#include <cuda_fp16.h>

constexpr int TILE_MATRICES = 128, SLAB_ROW_BYTES = 128, SQUARE_BYTES = 128,
              BAND_BYTES = 8 * SLAB_ROW_BYTES;

// Split numbers are lifted by this, which keeps their low halves out of the subnormals.
constexpr float LIFT = 256;

__host__ __device__ constexpr int slab_length(tensor_way way) {
    return way == TENSOR_SPLIT ? 32 : 64;
}

// A lane of a quad gets columns 2 lane and 2 lane + 1 of every 8. Matrices are dealt so that in
// each run of 32 it gets 8 in a row.
__device__ inline int column_of(int matrix) {
    return (matrix & ~31) | (matrix & 6) << 2 | (matrix & 24) >> 2 | (matrix & 1);
}

// A warp for each row, which first comes into shared memory as it is. The row's scale undoes what
// was done to it: a power of two when split, so that nothing is rounded, and the norm when
// screening.
template <class T, bool OF_Q, tensor_way WAY>
__global__ void pack_halves(const __grid_constant__ forms f,
                            const __grid_constant__ tensor_forms layout) {
    extern __shared__ int4 memory[];
    let_next_kernel_start();
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32, size = OF_Q ? f.d * f.d : f.d,
              tile_rows = OF_Q ? TILE_MATRICES : layout.tile_vectors;
    const int row = blockIdx.x * (blockDim.x / 32) + warp, count = OF_Q ? f.matrices : f.vectors;
    T *own = reinterpret_cast<T *>(memory) + warp * size;
    // The padding repeats the last row, which loses every tie to it.
    const T *given =
        static_cast<const T *>(OF_Q ? f.q : f.w) + static_cast<int64_t>(min(row, count - 1)) * size;
    float largest = 0, squares = 0;
#pragma unroll 8
    for (int i = lane; i < size; i += 32) {
        const T value = own[i] = given[i];
        largest = fmaxf(largest, fmaxf(fabsf(real_part(value)), fabsf(imaginary_part(value))));
    }
    const float rough = scale_of(fminf(
        fmaxf(__uint_as_float(max_over_lanes<32>(__float_as_uint(largest))), 0x1p-126F), 0x1p126F));
    for (int i = lane; i < size; i += 32) add_square(squares, own[i] * rough);
    squares = sum_over_lanes<32>(squares);
    __syncwarp();
    const float norm = OF_Q ? sqrtf(squares) : squares, // of the packed row, within root two
        fine = norm == 0             ? 1
               : WAY == TENSOR_SPLIT ? LIFT * scale_of(norm)
                                     : 1 / norm;
    // A row that is not finite is packed as zeros with an infinite scale, so that it shows in the
    // maximum.
    if (lane == 0) {
        const float undo = !isfinite(norm) ? INFINITY : norm == 0 ? 0 : 1 / fine;
        if (OF_Q)
            layout.q_scales[row] = undo / rough;
        else
            reinterpret_cast<float2 *>(layout.w_scales)[row] = {undo, rough};
    }

    const int place = OF_Q ? column_of(row % TILE_MATRICES) : row & (tile_rows - 1),
              length = packed_length(&f), band = place / 8;
    constexpr unsigned EACH = slab_length(WAY);
    char *out = static_cast<char *>(OF_Q ? layout.packed_q : layout.packed_w) +
                static_cast<int64_t>(row & -tile_rows) * layout.slabs * SLAB_ROW_BYTES +
                band * BAND_BYTES + place % 8 * 16;
    const auto element = [&](int k) {
        return k >= length || !isfinite(norm) ? 0
                                              : fine * (OF_Q ? packed_matrix(own, f.d, k, rough)
                                                             : packed_vector(own, f.d, k, rough));
    };
#pragma unroll 4
    for (unsigned k = 2 * lane; k < layout.slabs * EACH; k += 64) {
        const float2 pair{element(k), element(k + 1)};
        const __half2 high = __float22half2_rn(pair);
        char *at =
            out + k / EACH * tile_rows * SLAB_ROW_BYTES + k % EACH / 8 * SQUARE_BYTES + k % 8 * 2;
        *reinterpret_cast<__half2 *>(at) = high;
        if (WAY == TENSOR_SPLIT)
            *reinterpret_cast<__half2 *>(at + 4 * SQUARE_BYTES) =
                __floats2half2_rn(pair.x - __low2float(high), pair.y - __high2float(high));
    }
}

template <class T, bool OF_Q>
cudaError_t launch_packing(const forms &f, const tensor_forms &layout, cudaStream_t stream) {
    const size_t each = (OF_Q ? f.d * f.d : f.d) * sizeof(T);
    const int64_t rows =
        OF_Q ? static_cast<int64_t>(layout.split.matrix_tiles) * TILE_MATRICES
             : static_cast<int64_t>(layout.split.vector_tiles) * layout.tile_vectors;
    int warps = 8;
    while (warps * each > 32 << 10) warps /= 2;
    const auto kernel = layout.way == TENSOR_SPLIT ? pack_halves<T, OF_Q, TENSOR_SPLIT>
                                                   : pack_halves<T, OF_Q, TENSOR_SCREEN>;
    kernel<<<rows / warps, 32 * warps, warps * each, stream>>>(f, layout);
    return cudaGetLastError();
}

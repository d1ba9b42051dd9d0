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

// A split row is scaled by a power of two, so that nothing is rounded. That takes its largest part
// into [2, 4) and then lifts it, which keeps the low halves out of the subnormals.
constexpr float MATRIX_LIFT = 256, VECTOR_LIFT = 8;

// From the largest of the parts' bits, which order as their magnitudes do, with NaN last.
template <class T> __device__ inline unsigned size_bits(T value) {
    return max(high_bits(real_part(value)) & INT32_MAX,
               high_bits(imaginary_part(value)) & INT32_MAX);
}
__device__ inline float rough_scale(unsigned largest) {
    return scale_of(fminf(fmaxf(__uint_as_float(largest), 0x1p-116F), 0x1p127F));
}

// One row of a square, and with `splits` what its rounding left.
__device__ inline void store_halves(const float *values, bool splits, char *at) {
    Pack<__half2, 4> high, low;
#pragma unroll
    for (int n = 0; n < 4; n++) {
        high.at[n] = __floats2half2_rn(values[2 * n], values[2 * n + 1]);
        low.at[n] = __floats2half2_rn(values[2 * n] - __low2float(high.at[n]),
                                      values[2 * n + 1] - __high2float(high.at[n]));
    }
    *reinterpret_cast<int4 *>(at) = reinterpret_cast<const int4 &>(high);
    if (splits)
        *reinterpret_cast<int4 *>(at + 4 * SQUARE_BYTES) = reinterpret_cast<const int4 &>(low);
}

__host__ __device__ constexpr int slab_length(tensor_way way) {
    return way == TENSOR_SCREEN ? 64 : 32;
}

// A lane of a quad gets columns 2 lane and 2 lane + 1 of every 8. Matrices are dealt so that in
// each run of 32 it gets 8 in a row. The dealing is its own inverse.
__device__ inline int column_of(int matrix) {
    return (matrix & ~31) | (matrix & 6) << 2 | (matrix & 24) >> 2 | (matrix & 1);
}

// A block takes a few rows that lie together in a square. Each comes into shared memory as it is,
// by one warp. A thread then packs 8 elements of a row, so that the block writes whole sectors.
//
// For screening a row is divided by its norm. A vector's scale is what it was multiplied by, and a
// matrix's is what undoes that.
template <class T, bool OF_Q, tensor_way WAY>
__device__ inline void pack_rows(const forms &f, const tensor_forms &layout, int first_place,
                                 int rows, void *memory) {
    __shared__ float scales[8];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32,
              size = warp >= rows ? 0
                     : OF_Q       ? f.d * f.d
                                  : f.d,
              row = OF_Q ? column_of(first_place + warp) : first_place + warp,
              count = OF_Q ? f.matrices : f.vectors;
    const auto row_at = [&](int within) {
        return reinterpret_cast<T *>(memory) + within * (size | 1);
    };
    // The padding repeats the last row, which loses every tie to it.
    const T *given =
        static_cast<const T *>(OF_Q ? f.q : f.w) + static_cast<int64_t>(min(row, count - 1)) * size;
    constexpr int LOADS = OF_Q ? 8 : 2;
    unsigned largest = 0;
    for (int first = lane; first < size; first += 32 * LOADS) {
        T values[LOADS];
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            values[i] = first + 32 * i < size ? given[first + 32 * i] : T{};
#pragma unroll
        for (int i = 0; i < LOADS; i++) {
            largest = max(largest, size_bits(values[i]));
            if (first + 32 * i < size) row_at(warp)[first + 32 * i] = values[i];
        }
    }
    largest = max_over_lanes<32>(largest);
    float scale = rough_scale(largest);
    if constexpr (WAY == TENSOR_SPLIT) {
        scale *= OF_Q ? MATRIX_LIFT : VECTOR_LIFT;
    } else {
        float squares = 0;
        for (int i = lane; i < size; i += 32) add_square(squares, row_at(warp)[i] * scale);
        scale *= rsqrtf(fmaxf(sum_over_lanes<32>(squares), 1));
    }
    // A matrix that is not finite is packed as zeros with an infinite scale, so that it shows in
    // the maximum. So is one whose norm is too large to screen, which the second look then takes.
    const bool is_left_out = OF_Q && (!isfinite(__uint_as_float(largest)) || scale < 0x1p-126F);
    if (lane == 0 && size) {
        (OF_Q ? layout.q_scales : layout.w_scales)[row] = largest == 0  ? 0
                                                          : is_left_out ? INFINITY
                                                          : OF_Q        ? reciprocal(scale)
                                                                        : scale;
        scales[warp] = is_left_out ? 0 : scale;
    }
    __syncthreads();

    constexpr unsigned EACH = slab_length(WAY);
    const int within = threadIdx.x & (rows - 1),
              tile_rows = OF_Q ? TILE_MATRICES : layout.tile_vectors,
              place = (first_place + within) & (tile_rows - 1);
    const T *own = row_at(within);
    scale = scales[within];
    const unsigned length = scale == 0 ? 0 : packed_length(&f);
    char *out = static_cast<char *>(OF_Q ? layout.packed_q : layout.packed_w) +
                static_cast<int64_t>(first_place & -tile_rows) * layout.slabs * SLAB_ROW_BYTES +
                place / 8 * BAND_BYTES + place % 8 * 16;
    for (unsigned k = 8 * (threadIdx.x >> (__ffs(rows) - 1)); k < layout.slabs * EACH && size;
         k += 8 * 32) {
        float values[8];
        int i, j;
        packed_place(f.d, Parts<T>::COUNT == 2, k < length ? k : 0, &i, &j);
#pragma unroll
        for (int n = 0; n < 8; n++) {
            if (k + n >= length) i = j = 0;
            const float value =
                OF_Q ? matrix_element(own, f.d, i, j, scale) : vector_element(own, i, j, scale);
            values[n] = k + n < length ? value : 0;
            if (Parts<T>::COUNT == 1)
                packed_place(f.d, false, k + n + 1, &i, &j);
            else if (++j == f.d)
                i++, j = 0;
        }
        store_halves(values, WAY == TENSOR_SPLIT,
                     out + k / EACH * tile_rows * SLAB_ROW_BYTES + k % EACH / 8 * SQUARE_BYTES);
    }
}

template <class T, bool OF_Q, tensor_way WAY>
__global__ void pack_halves(const __grid_constant__ forms f,
                            const __grid_constant__ tensor_forms layout) {
    extern __shared__ int4 memory[];
    let_next_kernel_start();
    pack_rows<T, OF_Q, WAY>(f, layout, blockIdx.x * (blockDim.x / 32), blockDim.x / 32, memory);
}

template <class T, bool OF_Q>
cudaError_t launch_packing(const forms &f, const tensor_forms &layout, cudaStream_t stream) {
    const size_t each = ((OF_Q ? f.d * f.d : f.d) | 1) * sizeof(T);
    const int64_t rows =
        OF_Q ? static_cast<int64_t>(layout.split.matrix_tiles) * TILE_MATRICES
             : static_cast<int64_t>(layout.split.vector_tiles) * layout.tile_vectors;
    int warps = 8;
    while (warps * each > 47 << 10) warps /= 2;
    const auto kernel = layout.way != TENSOR_SCREEN ? pack_halves<T, OF_Q, TENSOR_SPLIT>
                                                    : pack_halves<T, OF_Q, TENSOR_SCREEN>;
    kernel<<<rows / warps, 32 * warps, warps * each, stream>>>(f, layout);
    return cudaGetLastError();
}

// Q and W in FP16, laid out as the tensor cores read them from shared memory.
//
// A piece is 32 halves of each row of a tile. Within it, each 8 rows are four squares of 8 x 8
// halves, one after another. Where rows are split, each piece of packed elements is followed by one
// of what their rounding left. A slab is the two pieces that a product takes at a time.
#pragma once

#include "kernels/overlap.cuh"
#include "kernels/quadratic/forms.cuh"
#include "kernels/quadratic/share.cuh"
#include "kernels/quadratic/tensor.h"
#include "kernels/warp_group.cuh"

#include <cuda_fp16.h>

constexpr int TILE_MATRICES = 128, PIECE_LENGTH = 32, PIECE_ROW_BYTES = 2 * PIECE_LENGTH,
              SLAB_ROW_BYTES = 2 * PIECE_ROW_BYTES, SQUARE_BYTES = 128;
static_assert(BAND_BYTES == 8 * PIECE_ROW_BYTES);

// A split row is scaled by a power of two, so that nothing is rounded. That takes its largest part
// into [2, 4) and then lifts it, which keeps the low halves out of the subnormals.
constexpr float MATRIX_LIFT = 256, VECTOR_LIFT = 8;

// For bounds it is a matrix's norm that is taken into [2, 4) and lifted, and so is under this.
constexpr float LIFTED_NORM = 4 * MATRIX_LIFT;

// From the largest of the parts' bits, which order as their magnitudes do, with NaN last.
template <class T> __device__ inline unsigned size_bits(T value) {
    return max(high_bits(real_part(value)) & INT32_MAX,
               high_bits(imaginary_part(value)) & INT32_MAX);
}
__device__ inline float rough_scale(unsigned largest) {
    return scale_of(fminf(fmaxf(__uint_as_float(largest), 0x1p-116F), 0x1p127F));
}

template <class R> __device__ inline float to_single(R value) { return value; }
template <class R> __device__ inline Complex<float> to_single(Complex<R> value) {
    return {to_single(value.re), to_single(value.im)};
}
template <class T> using SingleOf = decltype(to_single(T{}));

// One row of a square, and what its rounding left unless `low_at` is null.
__device__ inline void store_halves(const float *values, char *at, char *low_at) {
    Pack<__half2, 4> high, low;
#pragma unroll
    for (int n = 0; n < 4; n++) {
        high.at[n] = __floats2half2_rn(values[2 * n], values[2 * n + 1]);
        low.at[n] = __floats2half2_rn(values[2 * n] - __low2float(high.at[n]),
                                      values[2 * n + 1] - __high2float(high.at[n]));
    }
    *reinterpret_cast<int4 *>(at) = reinterpret_cast<const int4 &>(high);
    if (low_at) *reinterpret_cast<int4 *>(low_at) = reinterpret_cast<const int4 &>(low);
}

// The pieces that hold a matrix's packed elements, apart from what their rounding left.
__host__ __device__ inline int pieces_of(const forms &f) {
    return (packed_length(&f) + PIECE_LENGTH - 1) / PIECE_LENGTH;
}

// Known when compiled, so that the other ways do not wait to read it.
template <tensor_way WAY> __device__ inline vector_choice choice_of(const tensor_forms &layout) {
    return WAY == TENSOR_SPLIT_CHOSEN ? layout.choice : vector_choice{};
}

__device__ inline int64_t shuffled_vector(const forms &f, const tensor_forms &layout, int place) {
    return static_cast<int64_t>(place) * layout.shuffle % f.vectors;
}

// A lane of a quad gets columns 2 lane and 2 lane + 1 of every 8. Matrices are dealt so that in
// each run of 32 it gets 8 in a row. The dealing is its own inverse.
__device__ inline int column_of(int matrix) {
    return (matrix & ~31) | (matrix & 6) << 2 | (matrix & 24) >> 2 | (matrix & 1);
}

// A block takes a few rows that lie together in a square. Each comes into shared memory as it is,
// by one warp. A thread then packs 8 elements of a row, so that the block writes whole sectors.
//
// A vector's scale is what it was multiplied by, and a matrix's is what undoes that. For bounds, a
// vector is first multiplied by its vector_scale, which its scale leaves out, and then divided by
// its norm. Matrices in single precision are split for bounds too, so that both products can read
// the one copy.
template <class T, bool OF_Q, tensor_way WAY>
__device__ inline void pack_rows(const forms &f, const tensor_forms &layout, int first_place,
                                 int rows, void *memory) {
    using Single = SingleOf<T>;
    constexpr bool SPLITS = WAY != TENSOR_BOUNDS || (OF_Q && std::is_same_v<T, Single>);
    __shared__ float scales[8];
    const vector_choice choice = choice_of<WAY>(layout);
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32,
              size = warp >= rows ? 0
                     : OF_Q       ? f.d * f.d
                                  : f.d,
              row = OF_Q ? column_of(first_place + warp) : first_place + warp,
              count = OF_Q ? f.matrices : chosen_count(f, choice);
    if (WAY == TENSOR_SPLIT_CHOSEN && count <= (first_place & -layout.tile_vectors)) return;
    const auto row_at = [&](int within) {
        return reinterpret_cast<Single *>(memory) + within * (size | 1);
    };
    // The padding repeats the last row, which loses every tie to it.
    const int real_row = min(row, count - 1);
    const int64_t source = !OF_Q && WAY == TENSOR_BOUNDS ? shuffled_vector(f, layout, real_row)
                                                         : chosen_vector(choice, real_row);
    const T *given = static_cast<const T *>(OF_Q ? f.q : f.w) + source * size;
    const RealOf<T> down =
        !OF_Q && WAY == TENSOR_BOUNDS ? vector_scale(largest_part(given, size)) : 1;
    constexpr int LOADS = OF_Q ? 8 : 2;
    unsigned largest = 0;
    for (int first = lane; first < size; first += 32 * LOADS) {
        Single values[LOADS];
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            values[i] = first + 32 * i < size ? to_single(given[first + 32 * i] * down) : Single{};
#pragma unroll
        for (int i = 0; i < LOADS; i++) {
            largest = max(largest, size_bits(values[i]));
            if (first + 32 * i < size) row_at(warp)[first + 32 * i] = values[i];
        }
    }
    largest = max_over_lanes<32>(largest);
    float scale = rough_scale(largest);
    if constexpr (WAY != TENSOR_BOUNDS) {
        scale *= OF_Q ? MATRIX_LIFT : VECTOR_LIFT;
    } else {
        float squares = 0;
        for (int i = lane; i < size; i += 32) add_square(squares, row_at(warp)[i] * scale);
        squares = sum_over_lanes<32>(squares);
        scale *=
            OF_Q ? MATRIX_LIFT * scale_of(sqrtf(fmaxf(squares, 4))) : rsqrtf(fmaxf(squares, 1));
    }
    // A matrix that is not finite is packed as zeros with an infinite scale, so that it shows in
    // the maximum. So is one too large for a float, which the second look then takes. One too small
    // for a float only seems to be zero, and keeps a scale for the slack in its bound.
    const bool is_left_out = OF_Q && !isfinite(__uint_as_float(largest)),
               is_zero = largest == 0 && (!OF_Q || SPLITS);
    if (lane == 0 && size) {
        (OF_Q ? layout.q_scales : layout.w_scales)[row] = is_zero       ? 0
                                                          : is_left_out ? INFINITY
                                                          : OF_Q        ? reciprocal(scale)
                                                                        : scale;
        scales[warp] = is_left_out ? 0 : scale;
    }
    __syncthreads();

    const int within = threadIdx.x & (rows - 1),
              tile_rows = OF_Q ? TILE_MATRICES : layout.tile_vectors,
              place = (first_place + within) & (tile_rows - 1);
    const Single *own = row_at(within);
    scale = scales[within];
    const unsigned length = scale == 0 ? 0 : packed_length(&f);
    const unsigned pieces =
        OF_Q && WAY == TENSOR_BOUNDS ? pieces_of(f) : layout.slabs * (SPLITS ? 1 : 2);
    constexpr int STRIDE = SPLITS ? SLAB_ROW_BYTES : PIECE_ROW_BYTES;
    char *out = static_cast<char *>(OF_Q ? layout.packed_q : layout.packed_w) +
                static_cast<int64_t>(first_place & -tile_rows) * pieces * STRIDE +
                place / 8 * BAND_BYTES + place % 8 * 16;
    for (unsigned k = 8 * (threadIdx.x >> (__ffs(rows) - 1)); k < pieces * PIECE_LENGTH && size;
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
        char *at =
            out + k / PIECE_LENGTH * tile_rows * STRIDE + k % PIECE_LENGTH / 8 * SQUARE_BYTES;
        store_halves(values, at, SPLITS ? at + tile_rows * PIECE_ROW_BYTES : nullptr);
    }
}

template <class T, bool OF_Q, tensor_way WAY>
__global__ void pack_halves(const __grid_constant__ forms f,
                            const __grid_constant__ tensor_forms layout) {
    extern __shared__ int4 memory[];
    let_next_kernel_start();
    if (WAY == TENSOR_SPLIT_CHOSEN) await_kernel_before();
    if (!OF_Q && WAY == TENSOR_BOUNDS && blockIdx.x == 0 && threadIdx.x == 0) *layout.tally = {};
    pack_rows<T, OF_Q, WAY>(f, layout, blockIdx.x * (blockDim.x / 32), blockDim.x / 32, memory);
}

template <class T, bool OF_Q, tensor_way WAY>
cudaError_t launch_packing(const forms &f, const tensor_forms &layout, cudaStream_t stream) {
    const size_t each = ((OF_Q ? f.d * f.d : f.d) | 1) * sizeof(SingleOf<T>);
    const int64_t rows =
        OF_Q ? static_cast<int64_t>(layout.split.matrix_tiles) * TILE_MATRICES
             : static_cast<int64_t>(layout.split.vector_tiles) * layout.tile_vectors;
    int warps = 8;
    while (warps * each > 47 << 10) warps /= 2;
    return launch_overlapping(layout.overlaps && WAY == TENSOR_SPLIT_CHOSEN,
                              pack_halves<T, OF_Q, WAY>, rows / warps, 32 * warps, warps * each,
                              stream, f, layout);
}

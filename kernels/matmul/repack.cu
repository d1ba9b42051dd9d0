#include "kernels/matmul/repack.h"

#include "kernels/scalar.cuh"

#include <algorithm>

namespace {

constexpr int THREADS = 256, TILE = 32, MOST_GRID_SIDE = 65535;

// A thread fills one aligned 16-byte word of the target, so only a line's two ends need narrow
// stores. Its narrow loads share cache lines with its neighbours'.
template <class T> __global__ void copy_lines(matmul_repack copy) {
    constexpr int WIDTH = MATMUL_ALIGNMENT / sizeof(T);
    const int64_t word = static_cast<int64_t>(blockIdx.x) * blockDim.x + threadIdx.x;
    for (int64_t member = blockIdx.z; member < copy.batch; member += gridDim.z) {
        for (int64_t line = blockIdx.y * blockDim.y + threadIdx.y; line < copy.lines;
             line += gridDim.y * blockDim.y) {
            const T *from = static_cast<const T *>(copy.from.values) + member * copy.from.stride +
                            line * copy.from.ld;
            T *to = static_cast<T *>(copy.to.values) + member * copy.to.stride + line * copy.to.ld;
            const int before = reinterpret_cast<uintptr_t>(to) % MATMUL_ALIGNMENT / sizeof(T);
            const int64_t first = word * WIDTH - before;
            if (first >= 0 && first + WIDTH <= copy.length) {
                Pack<T, WIDTH> whole;
#pragma unroll
                for (int i = 0; i < WIDTH; i++) whole.at[i] = __ldg(from + first + i);
                *reinterpret_cast<Pack<T, WIDTH> *>(to + first) = whole;
                continue;
            }
            for (int64_t i = first < 0 ? 0 : first; i < first + WIDTH && i < copy.padded_length;
                 i++)
                to[i] = i < copy.length ? from[i] : 0;
        }
    }
}

template <class T> __global__ void transpose_lines(matmul_repack copy) {
    __shared__ T tile[TILE][TILE + 1];
    const int64_t first_line = static_cast<int64_t>(blockIdx.x) * TILE;
    const int x = threadIdx.x;
    for (int64_t member = blockIdx.z; member < copy.batch; member += gridDim.z) {
        const T *from = static_cast<const T *>(copy.from.values) + member * copy.from.stride;
        T *to = static_cast<T *>(copy.to.values) + member * copy.to.stride;
        for (int64_t first = blockIdx.y * TILE; first < copy.padded_length;
             first += gridDim.y * TILE) {
#pragma unroll
            for (int y = threadIdx.y; y < TILE; y += THREADS / TILE)
                tile[y][x] = first + y < copy.length && first_line + x < copy.lines
                                 ? from[(first + y) * copy.from.ld + first_line + x]
                                 : 0;
            __syncthreads();
#pragma unroll
            for (int y = threadIdx.y; y < TILE; y += THREADS / TILE)
                if (first_line + y < copy.lines && first + x < copy.padded_length)
                    to[(first_line + y) * copy.to.ld + first + x] = tile[x][y];
            __syncthreads();
        }
    }
}

unsigned grid_side(int64_t wanted) { return std::min<int64_t>(wanted, MOST_GRID_SIDE); }

template <class T> cudaError_t launch(const matmul_repack &copy, cudaStream_t stream) {
    if (copy.from.is_k_major) {
        const int64_t words = ceil_div(copy.padded_length, MATMUL_ALIGNMENT / sizeof(T)) + 1;
        int across = THREADS;
        while (across / 2 >= words) across /= 2;
        const dim3 threads(across, THREADS / across),
            blocks(ceil_div(words, across), grid_side(ceil_div(copy.lines, threads.y)),
                   grid_side(copy.batch));
        copy_lines<T><<<blocks, threads, 0, stream>>>(copy);
    } else {
        const dim3 blocks(ceil_div(copy.lines, TILE), grid_side(ceil_div(copy.padded_length, TILE)),
                          grid_side(copy.batch));
        transpose_lines<T><<<blocks, dim3(TILE, THREADS / TILE), 0, stream>>>(copy);
    }
    return cudaGetLastError();
}

} // namespace

cudaError_t matmul_repack_launch(const matmul_repack *copy, cudaStream_t stream) {
    if (copy->lines == 0 || copy->padded_length == 0) return cudaSuccess;
    switch (copy->element_size) {
    case 1:
        return launch<uint8_t>(*copy, stream);
    case 2:
        return launch<uint16_t>(*copy, stream);
    case 4:
        return launch<uint32_t>(*copy, stream);
    default:
        return launch<unsigned long long>(*copy, stream);
    }
}

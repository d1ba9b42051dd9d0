// A block takes a few columns of C, and its warps share k. Each warp has a ring of its own in
// shared memory, which it fills with asynchronous copies of 256 contiguous bytes from each line of
// A and B. So much is in flight for few registers, and the warps do not meet until they add up
// their parts.
//
// A sum does not depend on which of its terms a lane holds. So a lane gives the tensor cores
// whatever its 16-byte word of B contains, and the same word of A, with no rearranging.
#include "kernels/matmul/streaming.h"

#include "kernels/async_copy.cuh"
#include "kernels/matmul/elements.cuh"
#include "kernels/matmul/pairs.cuh"
#include "kernels/mma.cuh"
#include "kernels/occupancy.cuh"
#include "kernels/scalar.cuh"

#include <cuda_fp8.h>

namespace {

constexpr int MOST_THREADS = 256;

// Words of each line in a stage of the ring. Half a warp copies them.
constexpr int RUN = 16;

// f32 goes through the tensor cores as f64, since they would round it to TF32.
template <matmul_type TYPE> using Partial = std::conditional_t<TYPE <= MATMUL_F32, double, float>;

// Four e4m3 numbers as f16, which is exact.
__device__ inline uint2 widened(unsigned four) {
    const __half2_raw low = __nv_cvt_fp8x2_to_halfraw2(four & 0xFFFFU, __NV_E4M3),
                      high = __nv_cvt_fp8x2_to_halfraw2(four >> 16, __NV_E4M3);
    return {low.x | unsigned{low.y} << 16, high.x | unsigned{high.y} << 16};
}

// The tensor cores would cut the last bits off, which is biased, so TF32 is rounded first.
template <matmul_type TYPE> __device__ inline Partial<TYPE> from_single(unsigned bits) {
#if __CUDA_ARCH__ >= 800
    if constexpr (TYPE == MATMUL_TF32)
        asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(__uint_as_float(bits)));
#endif
    return __uint_as_float(bits);
}

// Adds the terms in one word each of A's rows g and g + 8, and of B's column g, with g = lane / 4.
template <matmul_type TYPE>
__device__ inline void add_words(Partial<TYPE> (&d)[4], uint4 upper, uint4 lower, uint4 b) {
    if constexpr (TYPE == MATMUL_F64) {
        const auto first = [](uint4 v) { return __hiloint2double(v.y, v.x); };
        const auto second = [](uint4 v) { return __hiloint2double(v.w, v.z); };
        mma(d, {first(upper), first(lower), second(upper), second(lower)}, {first(b), second(b)});
    } else {
        const auto add_halves = [&d](uint2 u, uint2 l, uint2 v) {
            if constexpr (TYPE == MATMUL_FP8) {
                mma_pairs<false>(d, widened(u.x), widened(l.x), widened(v.x));
                mma_pairs<false>(d, widened(u.y), widened(l.y), widened(v.y));
            } else if constexpr (TYPE <= MATMUL_TF32) {
                mma(d,
                    {from_single<TYPE>(u.x), from_single<TYPE>(l.x), from_single<TYPE>(u.y),
                     from_single<TYPE>(l.y)},
                    {from_single<TYPE>(v.x), from_single<TYPE>(v.y)});
            } else {
                mma_pairs<TYPE == MATMUL_BF16>(d, u, l, v);
            }
        };
        add_halves({upper.x, upper.y}, {lower.x, lower.y}, {b.x, b.y});
        add_halves({upper.z, upper.w}, {lower.z, lower.w}, {b.z, b.w});
    }
}

// Waits for the oldest of the stages in flight.
__device__ inline void await_stage(int stages) {
    if (stages == 2) await_copies<1>();
    if (stages == 3) await_copies<2>();
    if (stages == 4) await_copies<3>();
    __syncwarp();
}

// The odd lines' words change places in fours, so that two lines are read from different banks.
__device__ inline int place_in_stage(int line, int word) {
    return line * RUN + (word ^ line % 2 * 4);
}

template <matmul_type TYPE> __device__ inline int64_t in_words(int64_t elements) {
    return static_cast<uint64_t>(elements) / (MATMUL_ALIGNMENT / matmul_input_size(TYPE));
}

// ROWS is m, rounded up to 8 or 16. A stage has the block's lines of B, and then the m of A.
template <matmul_type TYPE, int COLUMNS, int ROWS>
__global__ void __launch_bounds__(MOST_THREADS) stream_product(matmul_product p, int stages) {
    using Sum = Partial<TYPE>;
    using Output = OutputOf<TYPE>;
    extern __shared__ uint4 shared[];
    const int warp = threadIdx.x / 32, warps = blockDim.x / 32, lane = threadIdx.x % 32, m = p.m,
              n = p.n, words = in_words<TYPE>(p.k), first_column = blockIdx.x * COLUMNS,
              stage_words = (COLUMNS + m) * RUN, lda = in_words<TYPE>(p.a.ld),
              ldb = in_words<TYPE>(p.b.ld);
    const auto parts = reinterpret_cast<Sum(*)[ROWS][COLUMNS]>(shared);
    uint4 *ring = reinterpret_cast<uint4 *>(parts + warps) + warp * stages * stage_words;
    const uint4 *a = static_cast<const uint4 *>(p.a.values) +
                     blockIdx.y * in_words<TYPE>(p.a.stride),
                *b = static_cast<const uint4 *>(p.b.values) +
                     blockIdx.y * in_words<TYPE>(p.b.stride);

    // Words past k become zeros. Columns past n repeat the last, and are not stored.
    const auto fill = [&](int stage, int first) {
        const int odd = lane / RUN, word = min(first + lane % RUN, words - 1);
        const bool inside = first + lane % RUN < words;
        uint4 *to = ring + stage * stage_words + place_in_stage(odd, lane % RUN);
        if (first < words) {
#pragma unroll
            for (int line = 0; line < COLUMNS; line += 2) {
                const int64_t column = min(first_column + line + odd, n - 1);
                copy_async(to + line * RUN, b + column * ldb + word, inside);
            }
#pragma unroll
            for (int line = 0; line < ROWS; line += 2) {
                const int64_t row = line + odd;
                if (line + odd < m)
                    copy_async(to + (COLUMNS + line) * RUN, a + row * lda + word, inside);
            }
        }
        commit_copies();
    };
#pragma unroll 1
    for (int stage = 0; stage < stages; stage++) fill(stage, (stage * warps + warp) * RUN);

    // A thread's outputs are all in one column. Its bias is fetched now, beside the first copies.
    const int own = threadIdx.x % COLUMNS, column = first_column + own;
    const Output bias =
        p.has_bias && column < n ? static_cast<const Output *>(p.bias)[column] : Output(0.0F);

    const int g = lane / 4, t = lane % 4;
    Sum sums[COLUMNS / 8][4] = {};
#pragma unroll 1
    for (int first = warp * RUN, stage = 0; first < words; first += warps * RUN) {
        await_stage(stages);
#pragma unroll
        for (int word = 0; word < RUN; word += 4) {
            const uint4 *of_b = ring + stage * stage_words + place_in_stage(g, word + t);
            const uint4 upper = g < m ? of_b[COLUMNS * RUN] : uint4{},
                        lower = ROWS > 8 && g + 8 < m ? of_b[(COLUMNS + 8) * RUN] : uint4{};
#pragma unroll
            for (int i = 0; i < COLUMNS / 8; i++)
                add_words<TYPE>(sums[i], upper, lower, of_b[8 * i * RUN]);
        }
        __syncwarp();
        fill(stage, first + stages * warps * RUN);
        stage = stage + 1 == stages ? 0 : stage + 1;
    }

#pragma unroll
    for (int i = 0; i < COLUMNS / 8; i++)
#pragma unroll
        for (int j = 0; j < ROWS / 4; j++)
            parts[warp][g + j / 2 * 8][8 * i + 2 * t + j % 2] = sums[i][j];
    __syncthreads();

#pragma unroll 1
    for (int row = threadIdx.x / COLUMNS; row < m && column < n; row += blockDim.x / COLUMNS) {
        Sum sum = SumOf<TYPE>(bias);
#pragma unroll 1
        for (int part = 0; part < warps; part += 4)
            sum += (parts[part][row][own] + parts[part + 1][row][own]) +
                   (parts[part + 2][row][own] + parts[part + 3][row][own]);
        static_cast<Output *>(p.c)[blockIdx.y * p.c_stride + row * p.ldc + column] =
            Output(activated(static_cast<SumOf<TYPE>>(sum), p.activation));
    }
}

using Kernel = void (*)(matmul_product, int);

template <matmul_type TYPE, int ROWS> Kernel kernel_with(int columns) {
    return columns == 8 ? stream_product<TYPE, 8, ROWS> : stream_product<TYPE, 16, ROWS>;
}

Kernel kernel_for(const matmul_product &p, streaming_block block) {
    return with_matmul_type(p.type, [&](auto type) {
        constexpr matmul_type TYPE = decltype(type)::value;
        return p.m <= 8 ? kernel_with<TYPE, 8>(block.columns)
                        : kernel_with<TYPE, 16>(block.columns);
    });
}

size_t shared_bytes(const matmul_product &p, streaming_block block) {
    const size_t part = (p.type <= MATMUL_F32 ? sizeof(double) : sizeof(float)) *
                        (p.m <= 8 ? 8 : 16) * block.columns,
                 ring = sizeof(uint4) * block.stages * (block.columns + p.m) * RUN;
    return block.warps * (part + ring);
}

} // namespace

cudaError_t matmul_streaming_fits(const matmul_product *product, streaming_block block) {
    const Kernel kernel = kernel_for(*product, block);
    cudaFuncAttributes attributes;
    int doubles_slower_by = 0;
    KERNEL_TRY(cudaFuncGetAttributes(&attributes, kernel));
    KERNEL_TRY(device_attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio, &doubles_slower_by));
    if (attributes.ptxVersion < 80 || (product->type == MATMUL_F32 && doubles_slower_by > 4))
        return cudaErrorNotSupported;
    return reserve_shared(kernel, shared_bytes(*product, block));
}

cudaError_t matmul_streaming_launch(const matmul_product *product, streaming_block block,
                                    cudaStream_t stream) {
    const matmul_product &p = *product;
    const dim3 blocks(ceil_div(p.n, block.columns), p.batch);
    kernel_for(p, block)<<<blocks, 32 * block.warps, shared_bytes(p, block), stream>>>(
        p, block.stages);
    return cudaGetLastError();
}

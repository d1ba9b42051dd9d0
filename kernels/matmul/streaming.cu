// B goes from memory straight into the tensor cores' registers, in 16-byte words. A sum does not
// depend on which of its terms a lane holds, so a lane feeds in whatever its word contains, and the
// same word of A. Nothing passes through shared memory until the warps add up their parts.
#include "kernels/matmul/streaming.h"

#include "kernels/matmul/elements.cuh"
#include "kernels/mma.cuh"
#include "kernels/occupancy.cuh"
#include "kernels/scalar.cuh"

#include <cuda_fp8.h>

namespace {

constexpr int MOST_THREADS = 512;

// f32 goes through the tensor cores as f64, since they would round it to TF32.
template <matmul_type TYPE> using Partial = std::conditional_t<TYPE <= MATMUL_F32, double, float>;

// B is read once, so it is kept from displacing A in the first-level cache.
__device__ inline uint4 load_once(const uint4 *word, bool inside) {
    uint4 v = {};
    if (inside)
        asm volatile("ld.global.nc.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
                     : "l"(word));
    return v;
}

// mma() for 16 x 8 x 16, where each register holds two numbers.
template <bool IS_BF16>
__device__ inline void mma_pairs([[maybe_unused]] float (&d)[4], [[maybe_unused]] uint2 upper,
                                 [[maybe_unused]] uint2 lower, [[maybe_unused]] uint2 b) {
#if __CUDA_ARCH__ >= 800
#define MMA_PAIRS(type)                                                                            \
    asm("mma.sync.aligned.m16n8k16.row.col.f32." type "." type ".f32 {%0, %1, %2, %3}, "           \
        "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                                            \
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])                                           \
        : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(b.x), "r"(b.y))
    if constexpr (IS_BF16)
        MMA_PAIRS("bf16");
    else
        MMA_PAIRS("f16");
#undef MMA_PAIRS
#endif
}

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

template <matmul_type TYPE>
__device__ inline const uint4 *line_of(const matmul_factor &factor, int64_t line) {
    return reinterpret_cast<const uint4 *>(static_cast<const char *>(factor.values) +
                                           (blockIdx.y * factor.stride + line * factor.ld) *
                                               matmul_input_size(TYPE));
}

// TILES of 8 columns for each block, and ROWS of 8 or 16.
template <matmul_type TYPE, int TILES, int ROWS>
__global__ void __launch_bounds__(MOST_THREADS) stream_product(matmul_product p, int words) {
    constexpr int COLUMNS = 8 * TILES, DEPTH = TILES == 4 ? 2 : 4; // words in flight, for each tile
    using Sum = Partial<TYPE>;
    extern __shared__ double shared[];
    const int warp = threadIdx.x / 32, warps = blockDim.x / 32, g = threadIdx.x % 32 / 4,
              t = threadIdx.x % 4, m = p.m, n = p.n, first_column = blockIdx.x * COLUMNS;
    const uint4 *upper = line_of<TYPE>(p.a, g) + t, *lower = line_of<TYPE>(p.a, g + 8) + t,
                *b[TILES];
#pragma unroll
    for (int i = 0; i < TILES; i++) // columns past the end repeat the last, and are not stored
        b[i] = line_of<TYPE>(p.b, min(first_column + 8 * i + g, n - 1)) + t;

    Sum sums[TILES][4] = {};
    for (int first = 4 * DEPTH * warp; first < words; first += 4 * DEPTH * warps) {
        uint4 of_b[DEPTH][TILES], of_upper[DEPTH], of_lower[DEPTH];
#pragma unroll
        for (int step = 0, at = first; step < DEPTH; step++, at += 4)
#pragma unroll
            for (int i = 0; i < TILES; i++) of_b[step][i] = load_once(b[i] + at, at + t < words);
#pragma unroll
        for (int step = 0, at = first; step < DEPTH; step++, at += 4) {
            of_upper[step] = at + t < words && g < m ? __ldg(upper + at) : uint4{};
            of_lower[step] = ROWS > 8 && at + t < words && g + 8 < m ? __ldg(lower + at) : uint4{};
        }
#pragma unroll
        for (int step = 0; step < DEPTH; step++)
#pragma unroll
            for (int i = 0; i < TILES; i++)
                add_words<TYPE>(sums[i], of_upper[step], of_lower[step], of_b[step][i]);
    }

    const auto parts = reinterpret_cast<Sum(*)[ROWS][COLUMNS]>(shared);
#pragma unroll
    for (int i = 0; i < TILES; i++)
#pragma unroll
        for (int j = 0; j < ROWS / 4; j++)
            parts[warp][g + j / 2 * 8][8 * i + 2 * t + j % 2] = sums[i][j];
    __syncthreads();

    using Output = OutputOf<TYPE>;
    for (int i = threadIdx.x; i < m * COLUMNS; i += blockDim.x) {
        const int row = i / COLUMNS, column = first_column + i % COLUMNS;
        if (column >= n) continue;
        Sum sum = p.has_bias ? SumOf<TYPE>(static_cast<const Output *>(p.bias)[column]) : 0;
#pragma unroll 4
        for (int part = 0; part < warps; part++) sum += parts[part][row][i % COLUMNS];
        static_cast<Output *>(p.c)[blockIdx.y * p.c_stride + row * p.ldc + column] =
            Output(activated(static_cast<SumOf<TYPE>>(sum), p.activation));
    }
}

using Kernel = void (*)(matmul_product, int);

template <matmul_type TYPE, int ROWS> Kernel kernel_with(int columns) {
    return columns == 8    ? stream_product<TYPE, 1, ROWS>
           : columns == 16 ? stream_product<TYPE, 2, ROWS>
                           : stream_product<TYPE, 4, ROWS>;
}

Kernel kernel_for(const matmul_product &p, streaming_block block) {
    return with_matmul_type(p.type, [&](auto type) {
        constexpr matmul_type TYPE = decltype(type)::value;
        return p.m <= 8 ? kernel_with<TYPE, 8>(block.columns)
                        : kernel_with<TYPE, 16>(block.columns);
    });
}

size_t shared_bytes(const matmul_product &p, streaming_block block) {
    return (p.type <= MATMUL_F32 ? sizeof(double) : sizeof(float)) * block.warps *
           (p.m <= 8 ? 8 : 16) * block.columns;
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
    const int words = p.k * matmul_input_size(p.type) / MATMUL_ALIGNMENT;
    kernel_for(p, block)<<<blocks, 32 * block.warps, shared_bytes(p, block), stream>>>(p, words);
    return cudaGetLastError();
}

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

// Where a lane's words are. A step is four words of each of a tile's 8 columns.
struct Steps {
    int64_t member, tile, column;
    int step;
};

// What the kernel needs beyond the product, all in words.
struct Words {
    int count; // in k
    int64_t a_member, a_row;
    Steps b;
};

// TILES of 8 columns for each block, and ROWS of 8 or 16.
template <matmul_type TYPE, int TILES, int ROWS>
__global__ void __launch_bounds__(MOST_THREADS) stream_product(matmul_product p, Words words) {
    constexpr int COLUMNS = 8 * TILES, DEPTH = TILES == 1 ? 4 : 2; // steps in flight
    using Sum = Partial<TYPE>;
    using Output = OutputOf<TYPE>;
    extern __shared__ double shared[];
    const int warp = threadIdx.x / 32, warps = blockDim.x / 32, g = threadIdx.x % 32 / 4,
              t = threadIdx.x % 4, m = p.m, n = p.n, first_column = blockIdx.x * COLUMNS;
    const uint4 *upper = static_cast<const uint4 *>(p.a.values) + blockIdx.y * words.a_member +
                         g * words.a_row + t,
                *lower = upper + 8 * words.a_row, *b[TILES];
#pragma unroll
    for (int i = 0; i < TILES; i++) {
        const int column =
            min(first_column + 8 * i + g, n - 1); // those past the end repeat the last
        b[i] = static_cast<const uint4 *>(p.b.values) + blockIdx.y * words.b.member +
               column / 8 * words.b.tile + column % 8 * words.b.column + t;
    }

    uint4 of_b[DEPTH][TILES], of_upper[DEPTH], of_lower[DEPTH];
    const auto load = [&](int slot, int step) {
        const bool inside = 4 * step + t < words.count;
#pragma unroll
        for (int i = 0; i < TILES; i++)
            of_b[slot][i] = load_once(b[i] + int64_t{step} * words.b.step, inside);
        of_upper[slot] = inside && g < m ? __ldg(upper + 4 * step) : uint4{};
        of_lower[slot] = ROWS > 8 && inside && g + 8 < m ? __ldg(lower + 4 * step) : uint4{};
    };
    int step = DEPTH * warp;
#pragma unroll
    for (int slot = 0; slot < DEPTH; slot++) load(slot, step + slot);

    // A thread's outputs are all in one column. Its bias is fetched now, beside the first loads.
    const int own = threadIdx.x % COLUMNS, column = first_column + own;
    const Output bias =
        p.has_bias && column < n ? static_cast<const Output *>(p.bias)[column] : Output(0.0F);

    // A slot is loaded again as soon as it is used, so the warp always has loads in flight.
    Sum sums[TILES][4] = {};
#pragma unroll 1
    while (4 * step < words.count) {
        step += DEPTH * warps;
#pragma unroll
        for (int slot = 0; slot < DEPTH; slot++) {
#pragma unroll
            for (int i = 0; i < TILES; i++)
                add_words<TYPE>(sums[i], of_upper[slot], of_lower[slot], of_b[slot][i]);
            load(slot, step + slot);
        }
    }

    const auto parts = reinterpret_cast<Sum(*)[ROWS][COLUMNS]>(shared);
#pragma unroll
    for (int i = 0; i < TILES; i++)
#pragma unroll
        for (int j = 0; j < ROWS / 4; j++)
            parts[warp][g + j / 2 * 8][8 * i + 2 * t + j % 2] = sums[i][j];
    __syncthreads();

#pragma unroll 1
    for (int row = threadIdx.x / COLUMNS; row < m && column < n; row += blockDim.x / COLUMNS) {
        Sum sum = SumOf<TYPE>(bias);
#pragma unroll 1
        for (int part = 0; part < warps; part += 2)
            sum += parts[part][row][own] + parts[part + 1][row][own];
        static_cast<Output *>(p.c)[blockIdx.y * p.c_stride + row * p.ldc + column] =
            Output(activated(static_cast<SumOf<TYPE>>(sum), p.activation));
    }
}

// The words that round the tiles and the steps up are never read, so they are not written.
__global__ void pack(const uint4 *b, Words from, int64_t n, uint4 *packed, Steps to) {
    const int64_t i = static_cast<int64_t>(blockIdx.x) * blockDim.x + threadIdx.x,
                  column = i / to.tile * 8 + i % 32 / 4, word = i % to.tile / 32 * 4 + i % 4;
    if (column < n && word < from.count)
        packed[blockIdx.y * to.member + i] =
            b[blockIdx.y * from.b.member + column * from.b.column + word];
}

Words words_of(const matmul_product &p, bool is_packed) {
    const int each = MATMUL_ALIGNMENT / matmul_input_size(p.type);
    const int64_t packed_tile = 32 * ceil_div(p.k / each, 4);
    const Steps packed = {ceil_div(p.n, 8) * packed_tile, packed_tile, 4, 32},
                plain = {p.b.stride / each, 8 * p.b.ld / each, p.b.ld / each, 4};
    Words words = {static_cast<int>(p.k / each), p.a.stride / each, p.a.ld / each, plain};
    if (is_packed) words.b = packed;
    return words;
}

using Kernel = void (*)(matmul_product, Words);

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
    kernel_for(p, block)<<<blocks, 32 * block.warps, shared_bytes(p, block), stream>>>(
        p, words_of(p, block.is_packed));
    return cudaGetLastError();
}

size_t matmul_streaming_packed_bytes(const matmul_product *product) {
    return product->batch * words_of(*product, true).b.member * sizeof(uint4);
}

cudaError_t matmul_streaming_pack_launch(const matmul_product *product, void *packed,
                                         cudaStream_t stream) {
    const Steps to = words_of(*product, true).b;
    const dim3 blocks(ceil_div(to.member, MOST_THREADS), product->batch);
    pack<<<blocks, MOST_THREADS, 0, stream>>>(static_cast<const uint4 *>(product->b.values),
                                              words_of(*product, false), product->n,
                                              static_cast<uint4 *>(packed), to);
    return cudaGetLastError();
}

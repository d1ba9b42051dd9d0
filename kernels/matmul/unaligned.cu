// A block takes a tile of C, and runs through k with a ring of slices in shared memory. A small
// tile has deep slices, whose k its warps share. So even a small product has many bytes in flight,
// and needs no second launch to add up parts.
#include "kernels/matmul/unaligned.h"

#include "kernels/matmul/elements.cuh"
#include "kernels/matmul/pairs.cuh"
#include "kernels/matmul/slices.cuh"
#include "kernels/occupancy.cuh"
#include "kernels/scalar.cuh"

#include <algorithm>

namespace {

struct Tiling {
    int rows, columns, depth;
    // What a block costs, and each of its slices: microseconds, fitted to 260 sizes on an H100.
    float block_cost, slice_cost;

    // A warp's part of the tile has 32 columns.
    constexpr __host__ __device__ int warp_rows() const { return rows * columns > 8192 ? 64 : 32; }
    constexpr __host__ __device__ int parts() const { return rows / warp_rows() * columns / 32; }
    // How many warps share the k of one part.
    constexpr __host__ __device__ int sharers() const { return SLICE_THREADS / 32 / parts(); }
    // Of the rows of sums, which go to C through shared memory.
    constexpr __host__ __device__ int pitch() const { return columns + 8; }
};

constexpr int TILINGS = 4;

constexpr __host__ __device__ Tiling tiling_number(int which) {
    constexpr Tiling all[TILINGS] = {{32, 32, 256, 1.11F, 1.19F},
                                     {32, 64, 128, 1.30F, 0.97F},
                                     {64, 64, 128, 1.51F, 1.27F},
                                     {128, 128, 64, 2.07F, 1.51F}};
    return all[which];
}

// Waits for the oldest of the slices in flight.
__device__ inline void await_slice(int stages) {
    await_copies<1>();
    if (stages == 2) await_copies<0>();
    __syncwarp();
}

// Adds up the sharers' sums. Neighbouring threads store neighbouring elements, one at a time.
template <class Output, int WHICH>
__device__ inline void store_tile(const matmul_product &p, const float *sums, float bias,
                                  int first_row, int column) {
    constexpr Tiling T = tiling_number(WHICH);
    constexpr int STEP = SLICE_THREADS / T.columns, AT_ONCE = T.rows < 8 * STEP ? T.rows / STEP : 8;
    const int rows = min(T.rows, static_cast<int>(p.m) - first_row), top = threadIdx.x / T.columns;
    Output *c =
        static_cast<Output *>(p.c) + blockIdx.y * p.c_stride + (first_row + top) * p.ldc + column;
    sums += threadIdx.x % T.columns;
#pragma unroll 1
    for (int row = top; row < rows; row += AT_ONCE * STEP) {
        float totals[AT_ONCE];
#pragma unroll
        for (int i = 0; i < AT_ONCE; i++) {
            totals[i] = bias;
#pragma unroll
            for (int sharer = 0; sharer < T.sharers(); sharer++)
                totals[i] += sums[(sharer * T.rows + row + i * STEP) * T.pitch()];
        }
        if (p.activation != MATMUL_IDENTITY)
            for (float &total : totals) total = activated(total, p.activation);
#pragma unroll
        for (int i = 0; i < AT_ONCE; i++, c += STEP * p.ldc)
            if (row + i * STEP < rows) *c = Output(totals[i]);
    }
}

template <matmul_type TYPE, int WHICH, bool A_IS_K_MAJOR, bool B_IS_K_MAJOR>
__global__ void __launch_bounds__(SLICE_THREADS, 2)
    unaligned_product(const __grid_constant__ matmul_product p, int stages) {
    constexpr Tiling T = tiling_number(WHICH);
    using A = Slices<T.rows, T.depth, A_IS_K_MAJOR>;
    using B = Slices<T.columns, T.depth, B_IS_K_MAJOR>;
    using Output = OutputOf<TYPE>;
    extern __shared__ uint4 ring[];
    const int m = p.m, n = p.n, k = p.k, tiles_down = (m + T.rows - 1) / T.rows,
              first_row = blockIdx.x % tiles_down * T.rows,
              first_column = blockIdx.x / tiles_down * T.columns,
              slices = (k + T.depth - 1) / T.depth;
    A a(p.a, blockIdx.y, first_row, m, k);
    B b(p.b, blockIdx.y, first_column, n, k);
    const int column = first_column + threadIdx.x % T.columns;
    const Output bias =
        p.has_bias && column < n ? static_cast<const Output *>(p.bias)[column] : Output(0.0F);

    constexpr int DOWN = T.warp_rows() / 16, SHARE = T.depth / T.sharers();
    const int warp = threadIdx.x / 32, sharer = warp / T.parts(),
              top = warp % T.parts() / (T.columns / 32) * T.warp_rows(),
              left = warp % (T.columns / 32) * 32;
    float sums[DOWN][4][4] = {};
#pragma unroll 1
    for (int slice = 1 - stages, spent = 0; slice < slices; slice++) {
        // The first rounds only fill the ring. Each later one refills the last round's stage.
        const int stage = spent + 1 == stages ? 0 : spent + 1,
                  k_left = k - (slice + stages - 1) * T.depth;
        uint4 *of_a = ring + stage * (A::WORDS + B::WORDS), *of_b = of_a + A::WORDS,
              *refilled = ring + spent * (A::WORDS + B::WORDS);
        spent = stage;
        if (slice >= 0) {
            await_slice(stages);
            a.align(of_a), b.align(of_b);
            __syncthreads();
        }
        if (k_left > 0) b.fetch(refilled + A::WORDS, k_left), a.fetch(refilled, k_left);
        commit_copies();
        if (slice < 0) continue;
#pragma unroll
        for (int step = 0; step < SHARE; step += 16) {
            const int depth = sharer * SHARE + step;
            const uint4 columns[2] = {B::template read<false>(of_b, left, depth),
                                      B::template read<false>(of_b, left + 16, depth)};
#pragma unroll
            for (int i = 0; i < DOWN; i++) {
                const uint4 rows = A::template read<true>(of_a, top + 16 * i, depth);
#pragma unroll
                for (int j = 0; j < 4; j++) {
                    const uint4 two = columns[j / 2];
                    mma_pairs<TYPE == MATMUL_BF16>(sums[i][j], {rows.x, rows.z}, {rows.y, rows.w},
                                                   j % 2 ? uint2{two.z, two.w}
                                                         : uint2{two.x, two.y});
                }
            }
        }
    }

    __syncthreads();
    const auto posted = reinterpret_cast<float2(*)[T.rows][T.pitch() / 2]>(ring);
    const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
#pragma unroll
    for (int i = 0; i < 2 * DOWN; i++)
#pragma unroll
        for (int j = 0; j < 4; j++)
            posted[sharer][top + 8 * i + g][left / 2 + 4 * j + t] = {sums[i / 2][j][i % 2 * 2],
                                                                     sums[i / 2][j][i % 2 * 2 + 1]};
    __syncthreads();
    if (column < n)
        store_tile<Output, WHICH>(p, reinterpret_cast<const float *>(ring), float(bias), first_row,
                                  column);
}

struct Kernel {
    void (*function)(matmul_product, int);
    size_t stage_bytes;
};

template <int WHICH, bool A_IS_K_MAJOR, bool B_IS_K_MAJOR> Kernel kernel_of(matmul_type type) {
    constexpr Tiling T = tiling_number(WHICH);
    return {type == MATMUL_F16 ? unaligned_product<MATMUL_F16, WHICH, A_IS_K_MAJOR, B_IS_K_MAJOR>
                               : unaligned_product<MATMUL_BF16, WHICH, A_IS_K_MAJOR, B_IS_K_MAJOR>,
            sizeof(uint4) * (Slices<T.rows, T.depth, A_IS_K_MAJOR>::WORDS +
                             Slices<T.columns, T.depth, B_IS_K_MAJOR>::WORDS)};
}

template <int WHICH = 0> Kernel kernel_for(const matmul_product &p, int tiling) {
    if constexpr (WHICH + 1 < TILINGS)
        if (tiling != WHICH) return kernel_for<WHICH + 1>(p, tiling);
    if (p.a.is_k_major)
        return (p.b.is_k_major ? kernel_of<WHICH, true, true>
                               : kernel_of<WHICH, true, false>)(p.type);
    return (p.b.is_k_major ? kernel_of<WHICH, false, true>
                           : kernel_of<WHICH, false, false>)(p.type);
}

size_t shared_bytes(const Kernel &kernel, const unaligned_layout &layout) {
    const Tiling t = tiling_number(layout.tiling);
    return std::max(layout.stages * kernel.stage_bytes,
                    sizeof(float) * t.sharers() * t.rows * t.pitch());
}

int64_t tiles_of(const matmul_product &p, Tiling t) {
    return ceil_div(p.m, t.rows) * ceil_div(p.n, t.columns);
}

// Two blocks that share a multiprocessor take less than twice as long as one.
double cost_of(const matmul_product &p, Tiling t, int processors) {
    const int64_t waves = ceil_div(tiles_of(p, t) * p.batch, processors),
                  slices = ceil_div(p.k, t.depth);
    return (waves == 1 ? 1 : 0.82 * waves) * (t.block_cost + t.slice_cost * slices);
}

} // namespace

cudaError_t matmul_unaligned_lay_out(const matmul_product *product, unaligned_layout *layout) {
    const matmul_product &p = *product;
    int processors = 0;
    KERNEL_TRY(device_attribute(cudaDevAttrMultiProcessorCount, &processors));
    layout->tiling = 0;
    for (int i = 1; i < TILINGS; i++)
        if (cost_of(p, tiling_number(i), processors) <
            cost_of(p, tiling_number(layout->tiling), processors))
            layout->tiling = i;
    layout->blocks = tiles_of(p, tiling_number(layout->tiling));

    // A third stage is worth less than a second block on each multiprocessor. A fourth gains
    // nothing.
    const Kernel kernel = kernel_for(p, layout->tiling);
    const size_t together = layout->blocks * p.batch > processors ? 2 : 1;
    size_t room = 0;
    KERNEL_TRY(shared_room(kernel.function, &room));
    layout->stages = 3 * kernel.stage_bytes * together <= room ? 3 : 2;
    return reserve_shared_from(80, kernel.function, shared_bytes(kernel, *layout));
}

cudaError_t matmul_unaligned_launch(const matmul_product *product, unaligned_layout layout,
                                    cudaStream_t stream) {
    const Kernel kernel = kernel_for(*product, layout.tiling);
    kernel.function<<<dim3(layout.blocks, product->batch), SLICE_THREADS,
                      shared_bytes(kernel, layout), stream>>>(*product, layout.stages);
    return cudaGetLastError();
}

#include "kernels/dense/gemm_tiled.h"

#include "kernels/dense/tile_product.cuh"
#include "kernels/dense/tiling.cuh"
#include "kernels/fit.cuh"

template <class T, int TILE, int EACH> struct GemmShape {
    using Element = T;
    static constexpr bool FITS = EACH * EACH * sizeof(T) <= 576;
    static constexpr int SIDE = TILE / EACH;
    // A small tile takes all of k at once, so there is nothing to overlap.
    static constexpr int SLAB = TILE <= 24 ? TILE : sizeof(T) == 16 ? 8 : 16;
    using Product = TileProduct<T, SIDE, SIDE, EACH, EACH, SLAB, TILE <= 24 ? 1 : 2>;
    static constexpr int THREADS = Product::THREADS < 64 ? 64 : Product::THREADS;
    static constexpr int GROUPS = THREADS / Product::THREADS;
    static constexpr size_t SHARED_BYTES = GROUPS * sizeof(typename Product::Shared);
    // Two blocks on a multiprocessor hide each other's first loads and last stores.
    static constexpr int MIN_BLOCKS = EACH * EACH * sizeof(T) <= 288 ? 2 : 1;
};

namespace {

template <class S, class T = typename S::Element>
__global__ void __launch_bounds__(S::THREADS, S::MIN_BLOCKS)
    gemm_tiled(int n, unsigned tiles_across, unsigned tiles, bool aligned, const T *a, const T *b,
               T *c) {
    using P = typename S::Product;
    constexpr int EACH = P::HEIGHT / S::SIDE;
    extern __shared__ __align__(16) unsigned char shared[];
    const int group = threadIdx.x / P::THREADS, thread = threadIdx.x % P::THREADS;
    // A group past the end repeats the last tile, so that it keeps up with the barriers, and stores
    // nothing.
    const unsigned wanted = blockIdx.x * S::GROUPS + group, tile = min(wanted, tiles - 1);
    const int top = tile / tiles_across % tiles_across * P::HEIGHT,
              left = tile % tiles_across * P::WIDTH;
    const int64_t member = static_cast<int64_t>(tile / (tiles_across * tiles_across)) * n * n;

    T sum[EACH][EACH] = {};
    P::accumulate(reinterpret_cast<typename P::Shared *>(shared)[group],
                  {a + member + top * n, b + member + left, n, n - top, n - left, aligned}, thread,
                  sum);
    if (wanted != tile) return;
#pragma unroll
    for (int i = 0; i < EACH; i++) {
#pragma unroll
        for (int j = 0; j < EACH; j += P::RUN) {
            const int row = top + P::row_of(thread, i), column = left + P::column_of(thread, j);
            if (row >= n || column >= n) continue;
            T *out = c + member + row * n + column;
            Pack<T, P::RUN> run;
#pragma unroll
            for (int w = 0; w < P::RUN; w++) {
                run.at[w] = sum[i][j + w];
                if (!aligned && column + w < n) out[w] = run.at[w];
            }
            if (aligned) *reinterpret_cast<Pack<T, P::RUN> *>(out) = run;
        }
    }
}

using Tilings =
    TilingList<GemmShape, Tiling<4, 2>, Tiling<8, 2>, Tiling<16, 2>, Tiling<16, 4>, Tiling<24, 3>,
               Tiling<32, 2>, Tiling<32, 4>, Tiling<48, 3>, Tiling<48, 6>, Tiling<64, 4>,
               Tiling<64, 8>, Tiling<80, 5>, Tiling<96, 6>>;

} // namespace

bool gemm_tiled_exists(int tile, int per_thread) { return Tilings::has(tile, per_thread); }

cudaError_t gemm_tiled_reserve(square_tiling tiling) {
    return Tilings::visit(tiling, [](auto shape) {
        return reserve_shared(gemm_tiled<decltype(shape)>, decltype(shape)::SHARED_BYTES);
    });
}

cudaError_t gemm_tiled_launch(square_tiling tiling, int n, int64_t batch, const void *a,
                              const void *b, void *c, cudaStream_t stream) {
    return Tilings::visit(tiling, [&](auto shape) {
        using S = decltype(shape);
        using T = typename S::Element;
        const int64_t across = ceil_div(n, tiling.tile), tiles = batch * across * across;
        if (tiles > INT32_MAX) return cudaErrorInvalidConfiguration;
        const uintptr_t bits = reinterpret_cast<uintptr_t>(a) | reinterpret_cast<uintptr_t>(b) |
                               reinterpret_cast<uintptr_t>(c) | n * sizeof(T);
        gemm_tiled<S><<<ceil_div(tiles, S::GROUPS), S::THREADS, S::SHARED_BYTES, stream>>>(
            n, across, tiles, bits % 16 == 0, static_cast<const T *>(a), static_cast<const T *>(b),
            static_cast<T *>(c));
        return cudaGetLastError();
    });
}

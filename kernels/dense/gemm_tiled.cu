#include "kernels/dense/gemm_tiled.h"

#include "kernels/dense/fma_product.cuh"
#include "kernels/dense/gemm.cuh"

template <class T, class L> using FmaGemm = Gemm<T, L, FmaProduct<T, L>>;

const tiled_kernel gemm_tiled_kernel =
    TiledKernel<FmaGemm, Tiling<4, 2, 2>, Tiling<8, 4, 4>, Tiling<16, 4, 4>, Tiling<16, 8, 8>,
                Tiling<24, 8, 8>, Tiling<32, 8, 8>, Tiling<32, 16, 16>>::table();

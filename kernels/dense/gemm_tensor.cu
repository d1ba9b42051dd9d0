#include "kernels/dense/gemm_tensor.h"

#include "kernels/dense/gemm.cuh"
#include "kernels/dense/tensor_product.cuh"

template <class T, class L> using TensorGemm = Gemm<T, L, TensorProduct<T, L>>;

const tiled_kernel gemm_tensor_kernel =
    TiledKernel<TensorGemm, Tiling<16, 2, 16>, Tiling<32, 4, 16>, Tiling<48, 6, 16>,
                Tiling<64, 8, 16>, Tiling<80, 10, 16>, Tiling<80, 20, 16>,
                Tiling<96, 12, 16>>::table();

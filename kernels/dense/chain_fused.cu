// The product is eliminated in the very registers that summed it.
#include "kernels/dense/chain_fused.h"

#include "kernels/dense/chain.cuh"
#include "kernels/dense/fma_product.cuh"
#include "kernels/dense/self_rescue.cuh"

template <class T, class Plain> struct FusedChain : KernelDefaults {
    using Product = FmaProduct<T, Plain>;
    using L = typename Product::L;
    static constexpr int REGISTERS =
        Product::REGISTERS > SOLVE_REGISTERS<T, L> ? Product::REGISTERS : SOLVE_REGISTERS<T, L>;

    struct Shared {
        typename Product::Shared slabs;
        ChainShared<T, L> chain;
    };

    __device__ static bool run(const dense_job &job, Shared &shared, Group group) {
        Product product(group.thread);
        chain_multiply(product, shared.slabs, job, shared.chain, group);
        return chain_finish<T, L>(product.sum, job, shared.chain, group);
    }
};

template <class T, class L>
using RescuingFusedChain = SelfRescuing<FusedChain<T, L>, T, L, Rescued::CHAIN>;

const tiled_kernel chain_fused_kernel =
    TiledKernel<RescuingFusedChain, Tiling<4, 1, 4>, Tiling<8, 1, 8>, Tiling<12, 2, 4>,
                Tiling<16, 1, 16>, Tiling<20, 4, 4>, Tiling<24, 4, 8>, Tiling<32, 4, 16>,
                Tiling<40, 8, 8>, Tiling<48, 8, 16>, Tiling<64, 8, 16>, Tiling<80, 8, 16>,
                Tiling<80, 16, 16>, Tiling<96, 16, 16>, Tiling<128, 16, 16>>::table();

// The tensor cores form the product, which passes through shared memory into the layout that
// elimination needs. One block's product then runs beside another's elimination, on different
// units.
#include "kernels/dense/chain_tensor.h"

#include "kernels/dense/chain.cuh"
#include "kernels/dense/tensor_product.cuh"

template <class T, class L> struct TensorChain : KernelDefaults {
    using Product = TensorProduct<T, L>;
    static constexpr int ARCHITECTURE = Product::ARCHITECTURE;
    static constexpr int REGISTERS =
        Product::REGISTERS > SOLVE_REGISTERS<T, L> ? Product::REGISTERS : SOLVE_REGISTERS<T, L>;

    struct Shared {
        union {
            typename Product::Shared slabs;
            T square[L::TILE][L::TILE + 8];
        };
        ChainShared<T, L> chain;
    };

    __device__ static void run(const dense_job &job, Shared &shared, Group group) {
        Product product(group.thread);
        chain_multiply(product, shared.slabs, job, shared.chain, group);
        L::barrier();
        product.for_runs([&](int row, int column, Pack<T, Product::RUN> run) {
            *reinterpret_cast<Pack<T, Product::RUN> *>(&shared.square[row][column]) = run;
        });
        L::barrier();
        T a[L::ROWS][L::COLUMNS];
#pragma unroll
        for (int i = 0; i < L::ROWS; i++)
#pragma unroll
            for (int j = 0; j < L::COLUMNS; j++)
                a[i][j] = shared.square[L::row_of(group.thread, i)][L::column_of(group.thread, j)];
        chain_finish<T, L>(a, job, shared.chain, group);
    }
};

const tiled_kernel chain_tensor_kernel =
    TiledKernel<TensorChain, Tiling<32, 4, 16>, Tiling<48, 4, 16>, Tiling<64, 8, 16>,
                Tiling<80, 8, 16>, Tiling<80, 20, 16>, Tiling<96, 12, 16>,
                Tiling<128, 16, 16>>::table();

// The tensor cores' product for 16-bit floats. kernels/mma.cuh says which lane holds what.
#pragma once

#include <cuda_runtime.h>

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

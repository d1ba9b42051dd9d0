// Four warps' product of 64 x 16 by 16 x 128 halves from shared memory, summed in FP32.
//
// Each operand is rows along k, in squares of 8 x 8: the two for the 16 are 128 bytes apart, and
// each next 8 rows are BAND_BYTES on. With g = lane / 4 and t = lane % 4, sums[4 n + 2 h + c] is at
// row 16 warp + 8 h + g and column 8 n + 2 t + c. Hopper has one instruction for this; other cards
// take 16.
#pragma once

#include "kernels/async_copy.cuh"

#include <stdint.h>

constexpr int GROUP_SUMS = 64, BAND_BYTES = 512;

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

__device__ inline uint64_t operand_descriptor(const char *at) {
    return (shared_address(at) & 0x3FFFF) >> 4 | uint64_t{128 >> 4} << 16 |
           uint64_t{BAND_BYTES >> 4} << 32;
}

__device__ inline void group_begin() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }

#define EIGHT_SUMS(i)                                                                              \
    "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3]), "+f"(sums[i + 4]),     \
        "+f"(sums[i + 5]), "+f"(sums[i + 6]), "+f"(sums[i + 7])

__device__ inline void group_multiply(float (&sums)[GROUP_SUMS], const char *a, const char *b,
                                      bool adds) {
    asm volatile("{\n.reg .pred adds;\nsetp.ne.b32 adds, %66, 0;\n"
                 "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
                 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
                 "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
                 "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
                 "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
                 "}, %64, %65, adds, 1, 1, 0, 0;\n}"
                 : EIGHT_SUMS(0), EIGHT_SUMS(8), EIGHT_SUMS(16), EIGHT_SUMS(24), EIGHT_SUMS(32),
                   EIGHT_SUMS(40), EIGHT_SUMS(48), EIGHT_SUMS(56)
                 : "l"(operand_descriptor(a)), "l"(operand_descriptor(b)),
                   "r"(static_cast<int>(adds)));
}

#undef EIGHT_SUMS

// Closes the products since group_begin, and waits until at most PENDING such batches are in
// flight.
template <int PENDING> __device__ inline void group_end() {
    asm volatile(
        "wgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned %0;" ::"n"(PENDING)
        : "memory");
}

// Waits for them all. Only then may the sums be read.
__device__ inline void group_finish(float (&sums)[GROUP_SUMS]) {
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
#pragma unroll
    for (float &sum : sums) asm volatile("" : "+f"(sum)::"memory");
}

#else

__device__ inline void group_begin() {}
template <int> __device__ inline void group_end() {}
__device__ inline void group_finish(float (&)[GROUP_SUMS]) {}

// Word `lane` of a square is just what that lane holds of it.
__device__ inline void group_multiply([[maybe_unused]] float (&sums)[GROUP_SUMS],
                                      [[maybe_unused]] const char *a,
                                      [[maybe_unused]] const char *b, [[maybe_unused]] bool adds) {
#if __CUDA_ARCH__ >= 800
    const auto word = [](const char *at, int band, int square) {
        return reinterpret_cast<const unsigned *>(at + band * BAND_BYTES +
                                                  square * 128)[threadIdx.x % 32];
    };
    const int band = threadIdx.x / 32 % 4 * 2;
    const unsigned rows[] = {word(a, band, 0), word(a, band + 1, 0), word(a, band, 1),
                             word(a, band + 1, 1)};
#pragma unroll
    for (int n = 0; n < GROUP_SUMS / 4; n++) {
        float *d = sums + 4 * n;
        if (!adds) d[0] = d[1] = d[2] = d[3] = 0;
        asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
            "{%8, %9}, {%0, %1, %2, %3};"
            : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
            : "r"(rows[0]), "r"(rows[1]), "r"(rows[2]), "r"(rows[3]), "r"(word(b, n, 0)),
              "r"(word(b, n, 1)));
    }
#endif
}

#endif

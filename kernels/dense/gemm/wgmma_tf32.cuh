// Hopper's product of 64 x 8 by 8 x ROWS in TF32, by four warps at once: d = a b, or d += a b.
//
// Each warp holds 16 rows of a and d, laid out as in mma.cuh, with d[i] for columns 8 i and on.
// b is in shared memory, with a row of 128 bytes for each of its columns. The byte at x in row r is
// kept at x ^ (16 r % 128), and the first row starts on 1,024 bytes. It needs the target sm_90a.
#pragma once

#include "kernels/async_copy.cuh"

// The low word of b's descriptor. Adding 1 to it moves on by 16 bytes.
__device__ inline unsigned swizzled_operand(const void *b) {
    return (shared_address(b) & 0x3FFFF) >> 4 | 1 << 16;
}

// The operands that hold d, as the assembler names them and as C++ does.
#define BLOCK(i) "+f"(d[i][0]), "+f"(d[i][1]), "+f"(d[i][2]), "+f"(d[i][3])
#define NAMES_64                                                                                   \
    "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15"                         \
    ", %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define SUMS_64 BLOCK(0), BLOCK(1), BLOCK(2), BLOCK(3), BLOCK(4), BLOCK(5), BLOCK(6), BLOCK(7)
#define NAMES_72 NAMES_64 ", %32, %33, %34, %35"
#define SUMS_72 SUMS_64, BLOCK(8)
#define NAMES_80 NAMES_72 ", %36, %37, %38, %39"
#define SUMS_80 SUMS_72, BLOCK(9)
#define NAMES_96 NAMES_80 ", %40, %41, %42, %43, %44, %45, %46, %47"
#define SUMS_96 SUMS_80, BLOCK(10), BLOCK(11)
#define NAMES_104 NAMES_96 ", %48, %49, %50, %51"
#define SUMS_104 SUMS_96, BLOCK(12)
#define NAMES_128 NAMES_104 ", %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define SUMS_128 SUMS_104, BLOCK(13), BLOCK(14), BLOCK(15)
#define NAMES_136 NAMES_128 ", %64, %65, %66, %67"
#define SUMS_136 SUMS_128, BLOCK(16)

// The descriptor's high word says that b is swizzled, and that its blocks are 1,024 bytes apart.
#define DEFINE_WGMMA(ROWS, A, B, ADDS)                                                             \
    __device__ inline void wgmma(float(&d)[ROWS / 8][4], const float(&a)[4], unsigned b,           \
                                 bool adds) {                                                      \
        asm volatile("{\n.reg .pred adds;\nsetp.ne.b32 adds, " ADDS ", 0;\n"                       \
                     ".reg .b64 b;\nmov.b64 b, {" B ", 0x40000040};\n"                             \
                     "wgmma.mma_async.sync.aligned.m64n" #ROWS "k8.f32.tf32.tf32 "                 \
                     "{" NAMES_##ROWS "}, {" A "}, b, adds, 1, 1;\n}"                              \
                     : SUMS_##ROWS                                                                 \
                     : "r"(__float_as_uint(a[0])), "r"(__float_as_uint(a[1])),                     \
                       "r"(__float_as_uint(a[2])), "r"(__float_as_uint(a[3])), "r"(b),             \
                       "r"(static_cast<int>(adds)));                                               \
    }

DEFINE_WGMMA(64, "%32, %33, %34, %35", "%36", "%37")
DEFINE_WGMMA(72, "%36, %37, %38, %39", "%40", "%41")
DEFINE_WGMMA(80, "%40, %41, %42, %43", "%44", "%45")
DEFINE_WGMMA(96, "%48, %49, %50, %51", "%52", "%53")
DEFINE_WGMMA(104, "%52, %53, %54, %55", "%56", "%57")
DEFINE_WGMMA(128, "%64, %65, %66, %67", "%68", "%69")
DEFINE_WGMMA(136, "%68, %69, %70, %71", "%72", "%73")

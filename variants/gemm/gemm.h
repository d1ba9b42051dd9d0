/* gemm: C_i = A_i B_i. Each operand is a batch of square matrices. */
#ifndef VARIANTS_GEMM_GEMM_H
#define VARIANTS_GEMM_GEMM_H

#include "variants/common/batch.h"

enum { GEMM_A, GEMM_B, GEMM_C };
enum { GEMM_LARGEST_N = 256 };

#endif

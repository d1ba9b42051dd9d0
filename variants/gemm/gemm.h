/* gemm: C_i = A_i B_i. Each operand is a batch of square matrices. */
#pragma once

#include "variants/common/batch.h"

enum { GEMM_A, GEMM_B, GEMM_C };
enum { GEMM_LARGEST_N = 256 };

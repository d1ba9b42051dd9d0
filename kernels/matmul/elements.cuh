// The C++ types behind a matmul_type, and the last step of every output.
#pragma once

#include "kernels/matmul/product.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <type_traits>

template <matmul_type TYPE> using SumOf = std::conditional_t<TYPE == MATMUL_F64, double, float>;

template <matmul_type TYPE>
using OutputOf = std::conditional_t<TYPE <= MATMUL_TF32, SumOf<TYPE>,
                                    std::conditional_t<TYPE == MATMUL_F16, __half, __nv_bfloat16>>;

template <matmul_type TYPE> using TypeTag = std::integral_constant<matmul_type, TYPE>;

// Calls body(TypeTag<type>()).
template <class Body> auto with_matmul_type(matmul_type type, Body body) {
    switch (type) {
    case MATMUL_F64:
        return body(TypeTag<MATMUL_F64>());
    case MATMUL_F32:
        return body(TypeTag<MATMUL_F32>());
    case MATMUL_TF32:
        return body(TypeTag<MATMUL_TF32>());
    case MATMUL_F16:
        return body(TypeTag<MATMUL_F16>());
    case MATMUL_BF16:
        return body(TypeTag<MATMUL_BF16>());
    default:
        return body(TypeTag<MATMUL_FP8>());
    }
}

// GELU is the tanh form, as cuBLASLt's is. NaN stays NaN.
template <class R> __device__ inline R activated(R x, matmul_activation activation) {
    if (activation == MATMUL_RELU) return x < 0 ? 0 : x;
    if (activation != MATMUL_GELU) return x;
    return R(0.5) * x * (1 + tanh(R(0.7978845608028654) * (x + R(0.044715) * x * x * x)));
}

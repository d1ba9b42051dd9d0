// The four element types behind one set of operations, and the step from kernel_type to a template.
#pragma once

#include "kernels/launch.h"

template <class R> struct alignas(2 * sizeof(R)) Complex { R re, im; };

// N elements moved by one load or store.
template <class T, int N> struct alignas(N * sizeof(T)) Pack { T at[N]; };

// sum += a * b
__device__ inline void add_product(float &sum, float a, float b) { sum = fmaf(a, b, sum); }
__device__ inline void add_product(double &sum, double a, double b) { sum = fma(a, b, sum); }
template <class R> __device__ inline void add_product(Complex<R> &sum, Complex<R> a, Complex<R> b) {
    add_product(sum.re, a.re, b.re);
    add_product(sum.im, a.re, b.im);
    add_product(sum.re, -a.im, b.im);
    add_product(sum.im, a.im, b.re);
}

// Calls visit(T{}) for the T that `type` names.
template <class Visit> cudaError_t for_real_type(kernel_type type, Visit visit) {
    if (type == KERNEL_F32) return visit(float{});
    return type == KERNEL_F64 ? visit(double{}) : cudaErrorInvalidValue;
}

template <class Visit> cudaError_t for_type(kernel_type type, Visit visit) {
    if (type == KERNEL_C64) return visit(Complex<float>{});
    return type == KERNEL_C128 ? visit(Complex<double>{}) : for_real_type(type, visit);
}

__host__ __device__ constexpr int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }

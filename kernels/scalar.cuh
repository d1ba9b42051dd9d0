// The four element types behind one set of operations, and the step from kernel_type to a template.
#pragma once

#include "kernels/launch.h"

template <class R> struct alignas(2 * sizeof(R)) Complex { R re, im; };

// N elements moved by one load or store.
template <class T, int N> struct alignas(N * sizeof(T)) Pack { T at[N]; };

template <class T> struct Parts {
    using Real = T;
    static constexpr int COUNT = 1;
};
template <class R> struct Parts<Complex<R>> {
    using Real = R;
    static constexpr int COUNT = 2;
};
template <class T> using RealOf = typename Parts<T>::Real;
template <class T>
constexpr kernel_type TYPE_OF = sizeof(T) == sizeof(RealOf<T>)
                                    ? (sizeof(T) == 4 ? KERNEL_F32 : KERNEL_F64)
                                    : (sizeof(T) == 8 ? KERNEL_C64 : KERNEL_C128);
template <class T> constexpr double ROUNDOFF = sizeof(RealOf<T>) == 4 ? 0x1p-24 : 0x1p-53;

template <class R> __device__ inline R real_part(R a) { return a; }
template <class R> __device__ inline R real_part(Complex<R> a) { return a.re; }
template <class R> __device__ inline R conjugate(R a) { return a; }
template <class R> __device__ inline Complex<R> conjugate(Complex<R> a) { return {a.re, -a.im}; }
template <class R> __device__ inline Complex<R> operator-(Complex<R> a) { return {-a.re, -a.im}; }
template <class R> __device__ inline Complex<R> operator+(Complex<R> a, Complex<R> b) {
    return {a.re + b.re, a.im + b.im};
}
template <class R> __device__ inline Complex<R> operator*(Complex<R> a, R b) {
    return {a.re * b, a.im * b};
}
template <class R> __device__ inline Complex<R> operator*(Complex<R> a, Complex<R> b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

// By value. `?:` on two array elements can become one load at a computed index, which moves the
// whole array out of registers.
template <class R> __device__ inline R either(bool first, R a, R b) { return first ? a : b; }
template <class R> __device__ inline Complex<R> either(bool first, Complex<R> a, Complex<R> b) {
    return {either(first, a.re, b.re), either(first, a.im, b.im)};
}

// sum += a * b
__device__ inline void add_product(float &sum, float a, float b) { sum = fmaf(a, b, sum); }
__device__ inline void add_product(double &sum, double a, double b) { sum = fma(a, b, sum); }
template <class R> __device__ inline void add_product(Complex<R> &sum, Complex<R> a, Complex<R> b) {
    add_product(sum.re, a.re, b.re);
    add_product(sum.im, a.re, b.im);
    add_product(sum.re, -a.im, b.im);
    add_product(sum.im, a.im, b.re);
}

// sum += |a|^2, in the precision of the sum.
template <class S, class R> __device__ inline void add_square(S &sum, R a) {
    add_product(sum, static_cast<S>(a), static_cast<S>(a));
}
template <class S, class R> __device__ inline void add_square(S &sum, Complex<R> a) {
    add_square(sum, a.re);
    add_square(sum, a.im);
}

// |re| + |im|, which is what LAPACK compares pivots by.
template <class R> __device__ inline R magnitude(R a) { return fabs(a); }
template <class R> __device__ inline R magnitude(Complex<R> a) { return fabs(a.re) + fabs(a.im); }

// The sign, exponent and leading digits. Magnitudes order as these integers do.
__device__ inline unsigned high_bits(float a) { return __float_as_uint(a); }
__device__ inline unsigned high_bits(double a) { return __double2hiint(a); }

// The power of two that takes a positive normal number into [2, 4).
__device__ inline float scale_of(float a) { return __uint_as_float(~high_bits(a) & 0x7F800000U); }
__device__ inline double scale_of(double a) {
    return __hiloint2double(~high_bits(a) & 0x7FF00000U, 0);
}

// 1 / a, all but correctly rounded, without division's branch for operands near the ends of the
// range.
__device__ inline float reciprocal(float a) {
    const float rough = __fdividef(1, a);
    return fmaf(rough, fmaf(-a, rough, 1), rough);
}
__device__ inline double reciprocal(double a) { return 1 / a; }
template <class R> __device__ inline Complex<R> reciprocal(Complex<R> a) {
    const R scale = scale_of(fmax(fabs(a.re), fabs(a.im))); // or the square could overflow
    a = a * scale;
    return conjugate(a) * (scale * reciprocal(a.re * a.re + a.im * a.im));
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

// For the kernels that build a kernel_csr, whose pointers are const for all the others.
template <class T> __host__ __device__ inline T *writable(const T *pointer) {
    return const_cast<T *>(pointer);
}
template <class T> __host__ __device__ inline T *values_of(const kernel_csr &a) {
    return writable(static_cast<const T *>(a.values));
}

// For numbers that are not negative, which order as their bits do. NaN counts as the largest.
__device__ inline double larger(double a, double b) { return a > b || isnan(a) ? a : b; }
__device__ inline void raise_to(double *maximum, double value) {
    auto *bits = reinterpret_cast<unsigned long long *>(maximum);
    const unsigned long long wanted = __double_as_longlong(fabs(value));
    if (wanted > *static_cast<volatile unsigned long long *>(bits)) atomicMax(bits, wanted);
}

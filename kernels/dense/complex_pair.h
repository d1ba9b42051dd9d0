/* An element of any type as a complex number in FP64, in C that kernels can also use. */
#pragma once

#include "kernels/launch.h"

#include <math.h>

/* A real matrix leaves `im` at zero. */
typedef struct complex_pair {
    double re, im;
} complex_pair;

KERNEL_INLINE complex_pair complex_of(double re, double im) {
    const complex_pair number = {re, im};
    return number;
}

/* sum + a b */
KERNEL_INLINE complex_pair complex_add_product(complex_pair sum, complex_pair a, complex_pair b) {
    return complex_of(sum.re + a.re * b.re - a.im * b.im, sum.im + a.re * b.im + a.im * b.re);
}

KERNEL_INLINE complex_pair complex_scaled(complex_pair a, double by) {
    return complex_of(a.re * by, a.im * by);
}

KERNEL_INLINE double complex_size(complex_pair a) { return fabs(a.re) + fabs(a.im); }
KERNEL_INLINE double complex_square(complex_pair a) { return a.re * a.re + a.im * a.im; }

KERNEL_INLINE bool type_is_complex(kernel_type type) {
    return type == KERNEL_C64 || type == KERNEL_C128;
}

KERNEL_INLINE complex_pair element_at(kernel_type type, const void *values, int64_t i) {
    const float *narrow = (const float *)values;
    const double *broad = (const double *)values;
    return type == KERNEL_F32   ? complex_of(narrow[i], 0)
           : type == KERNEL_F64 ? complex_of(broad[i], 0)
           : type == KERNEL_C64 ? complex_of(narrow[2 * i], narrow[2 * i + 1])
                                : complex_of(broad[2 * i], broad[2 * i + 1]);
}

/* Returns whether what it stored is finite. */
KERNEL_INLINE bool element_put(kernel_type type, void *values, int64_t i, complex_pair value) {
    const int parts = type_is_complex(type) ? 2 : 1;
    for (int part = 0; part < parts; part++) {
        if (type_is_single(type))
            ((float *)values)[parts * i + part] = (float)(part ? value.im : value.re);
        else
            ((double *)values)[parts * i + part] = part ? value.im : value.re;
    }
    value = element_at(type, values, i);
    return isfinite(value.re) && isfinite(value.im);
}

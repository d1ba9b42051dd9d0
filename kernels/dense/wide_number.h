/* An element of any type as a complex number in FP64, in C that kernels can also use. */
#ifndef KERNELS_DENSE_WIDE_NUMBER_H
#define KERNELS_DENSE_WIDE_NUMBER_H

#include "kernels/launch.h"

#include <math.h>

/* A real matrix leaves `im` at zero. */
typedef struct wide_number {
    double re, im;
} wide_number;

KERNEL_INLINE wide_number wide_of(double re, double im) {
    const wide_number number = {re, im};
    return number;
}

/* sum + a b */
KERNEL_INLINE wide_number wide_add_product(wide_number sum, wide_number a, wide_number b) {
    return wide_of(sum.re + a.re * b.re - a.im * b.im, sum.im + a.re * b.im + a.im * b.re);
}

KERNEL_INLINE wide_number wide_scaled(wide_number a, double by) {
    return wide_of(a.re * by, a.im * by);
}

KERNEL_INLINE double wide_size(wide_number a) { return fabs(a.re) + fabs(a.im); }
KERNEL_INLINE double wide_square(wide_number a) { return a.re * a.re + a.im * a.im; }

KERNEL_INLINE bool type_is_complex(kernel_type type) {
    return type == KERNEL_C64 || type == KERNEL_C128;
}

KERNEL_INLINE wide_number element_at(kernel_type type, const void *values, int64_t i) {
    const float *narrow = (const float *)values;
    const double *broad = (const double *)values;
    return type == KERNEL_F32   ? wide_of(narrow[i], 0)
           : type == KERNEL_F64 ? wide_of(broad[i], 0)
           : type == KERNEL_C64 ? wide_of(narrow[2 * i], narrow[2 * i + 1])
                                : wide_of(broad[2 * i], broad[2 * i + 1]);
}

/* Returns whether what it stored is finite. */
KERNEL_INLINE bool element_put(kernel_type type, void *values, int64_t i, wide_number value) {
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

#endif

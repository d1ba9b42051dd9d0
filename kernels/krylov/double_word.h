/* Numbers held as the sum of two, which have twice the digits. A solver needs them because a
 * residual is a small difference of large numbers. */
#pragma once

#include "kernels/launch.h"

#include <math.h>

typedef struct double_word {
    double high, low;
} double_word;

/* Knuth's sum: `high` is the rounded sum, and `low` is exactly what the rounding lost. */
KERNEL_INLINE double_word exact_sum(double a, double b) {
    const double high = a + b, b_part = high - a;
    const double_word sum = {high, (a - (high - b_part)) + (b - b_part)};
    return sum;
}

KERNEL_INLINE double_word double_word_add(double_word a, double_word b) {
    double_word sum = exact_sum(a.high, b.high);
    sum.low += a.low + b.low;
    return sum;
}

/* sum - a x */
KERNEL_INLINE double_word double_word_subtract_product(double_word sum, double a, double_word x) {
#ifdef __CUDA_ARCH__
    const double high = __dmul_rn(-a, x.high); /* which nvcc may not fuse with the next addition */
#else
    const double high = -a * x.high;
#endif
    const double_word product = {high, fma(-a, x.high, -high) - a * x.low};
    return double_word_add(sum, product);
}

/* The same number with `high` as near to it as a float or a double can be. */
KERNEL_INLINE double_word double_word_rounded(double high, double low, bool single) {
    double_word sum = exact_sum(high, low);
    if (single) {
        const double rounded = (float)sum.high;
        sum.low += sum.high - rounded;
        sum.high = rounded;
    }
    return sum;
}

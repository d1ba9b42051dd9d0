/* What rounding may cost scaling and squaring: the rules that the host's dense methods and the
 * fused kernel share. Errors are relative. The reach of A is about |A^k|^(1/k) for large k. */
#pragma once

#include "kernels/launch.h"

#include <math.h>

/* The methods leave this share of the tolerance to rounding, and the rest to truncation. */
#define ROUNDING_SHARE 0.75

/* What rounding costs a normal matrix, whose eigenvalues it moves in proportion to the norm. */
KERNEL_INLINE double normal_error(double roundoff, double reach) {
    return 2 * roundoff * (1 + reach);
}

/* What it may cost any matrix. Terms as large as e^reach may cancel, and so may a power's products
 * where the norm is far above the reach. The first powers of a nonnormal matrix may also grow much
 * faster than its reach, and they magnify the errors of one another. */
KERNEL_INLINE double worst_error(double roundoff, double norm, double norm_of_square,
                                 double reach) {
    const double excess = fmax(norm / fmax(reach, 1.0), 1.0),
                 cancellation = exp(reach) * excess * excess * fmax(excess / 32, 1.0);
    return normal_error(roundoff, reach) +
           roundoff * fmax(cancellation, norm_of_square * norm_of_square);
}

/* Whether rounding, which each squaring doubles, comes near the tolerance. */
KERNEL_INLINE bool squarings_need_care(double roundoff, int squarings, double tolerance) {
    return squarings > 0 && ldexp(256 * roundoff, squarings) > tolerance;
}

/* A result is also judged by its distance from repetitions that round differently. Two can be close
 * by chance, and both wrong. So its error is taken to be this margin times the farthest. */
enum { MOST_REPETITIONS = 3, REPETITION_MARGIN = 6 };

/* The nearer the distance is to the tolerance, the more results must agree. */
KERNEL_INLINE bool repetitions_suffice(int count, double farthest, double tolerance) {
    return count == MOST_REPETITIONS || (count == 1 ? 256 : 24) * farthest <= tolerance ||
           REPETITION_MARGIN * farthest > tolerance;
}

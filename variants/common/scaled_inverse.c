#include "variants/common/scaled_inverse.h"

#include "kernels/dense/singular.h"

#include <string.h>

enum { SWEEPS = 6 };

/* Scales a row or a column so that its magnitudes sum to between 1 and 2, and returns the factor.
 */
static double normalise(int n, wide *first, int64_t stride) {
    double sum = 0;
    for (int64_t k = 0; k < n; k++)
        sum += fabs(creal(first[k * stride])) + fabs(cimag(first[k * stride]));
    const double factor = isnormal(sum) ? ldexp(1, -ilogb(sum)) : 1;
    for (int64_t k = 0; k < n; k++) first[k * stride] *= factor;
    return factor;
}

void scale_matrix(int n, wide *a, double *scales) {
    for (int i = 0; i < 2 * n; i++) scales[i] = 1;
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        for (int64_t i = 0; i < n; i++) scales[i] *= normalise(n, a + i * n, 1);
        for (int64_t j = 0; j < n; j++) scales[n + j] *= normalise(n, a + j, n);
    }
}

standing invert_scaled(int n, const wide *a, double roundoff, wide *x, wide *scratch) {
    const batch shape = {GT_C128, n, 1};
    memcpy(x, a, matrix_bytes(shape));
    if (lapack_invert(shape, x, scratch) != 0) return SINGULAR;
    sensitivity total = {0};
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) sensitivity_add(&total, cabs(a[i * n + j] * x[j * n + i]));
    if (member_is_singular(roundoff, SINGULAR_MARGIN, total)) return SINGULAR;
    /* A triangular matrix has the least sensitivity there is, and can still be beyond FP64. */
    const bool is_beyond_fp64 = inverse_is_doubtful(BORDERLINE_MARGIN * 0x1p-53,
                                                    wide_squares(a, n * n), wide_squares(x, n * n));
    return is_beyond_fp64 || member_is_singular(roundoff, BORDERLINE_MARGIN, total) ? BORDERLINE
                                                                                    : SOUND;
}

#include "variants/common/scaled_inverse.h"

#include "kernels/dense/matching.h"
#include "kernels/dense/singular.h"

#include <string.h>

/* It shares the variants' choice of scales, which are exact, and none of their arithmetic. */
static bool scale_matrix(int n, complex_fp64 *a, double *scales, double *costs) {
    int memory[ASSIGNMENT_ARRAYS * LAPACK_LARGEST_N + ASSIGNMENT_KEYS];
    const matching matched = matching_in(memory, n);
    for (int at = 0; at < n * n; at++) costs[at] = cost_of(complex_of(creal(a[at]), cimag(a[at])));
    if (!match_all(&matched, costs, n)) return false;
    for (int i = 0; i < n; i++) {
        scales[i] = ldexp(1, matched.row_powers[i]);
        scales[n + i] = ldexp(1, matched.column_powers[i]);
    }
    for (int at = 0; at < n * n; at++) a[at] = a[at] * scales[at / n] * scales[n + at % n];
    return true;
}

standing invert_scaled(int n, complex_fp64 *a, double roundoff, double *scales, complex_fp64 *x,
                       complex_fp64 *scratch) {
    const batch shape = {GT_C128, n, 1};
    if (!scale_matrix(n, a, scales, (double *)scratch)) return SINGULAR;
    memcpy(x, a, matrix_bytes(shape));
    if (lapack_invert(shape, x, scratch) != 0) return SINGULAR;
    sensitivity total = {0};
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) sensitivity_add(&total, cabs(a[i * n + j] * x[j * n + i]));
    if (member_is_singular(roundoff, SINGULAR_MARGIN, total)) return SINGULAR;
    /* A triangular matrix has the least sensitivity there is, and can still be beyond FP64. */
    const bool is_beyond_fp64 = inverse_is_doubtful(BORDERLINE_MARGIN * 0x1p-53,
                                                    fp64_squares(a, n * n), fp64_squares(x, n * n));
    return is_beyond_fp64 || member_is_singular(roundoff, BORDERLINE_MARGIN, total) ? BORDERLINE
                                                                                    : SOUND;
}

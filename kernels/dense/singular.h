/* When a member of a batch is flagged. Every variant applies these rules, on the host or the
 * device.
 *
 * An exact zero pivot would be too narrow a test: rounding usually leaves a singular matrix with a
 * tiny one, and an answer that is finite and meaningless. NaN and infinity always flag.
 *
 * There are two passes. A variant eliminates the matrix as it is given, and *doubts* the answer by
 * a quick test of norms. That also doubts a sound matrix whose rows or columns differ much in size.
 * So each doubted member is worked out again with care (rescue.h), and stays flagged only if it is
 * singular by a measure that no scaling of its rows and columns can change. */
#pragma once

#include "kernels/launch.h"

#include <math.h>

enum { MEMBER_OK = 0, MEMBER_FLAGGED = 1 };

/* The terms |a[i][j] x[j][i]|, where X is the inverse of A. Each is how much a relative change in
 * that entry changes the determinant, so a row's or a column's scale cancels. */
typedef struct sensitivity {
    double sum, squares;
} sensitivity;

KERNEL_INLINE void sensitivity_add(sensitivity *total, double term) {
    total->sum += term;
    total->squares += term * term;
}

/* True where the determinant could be zero: within the chance rounding of the entries to their
 * type, or the worst rounding of an elimination in FP64. A check widens or narrows that by
 * `margin`. */
KERNEL_INLINE bool member_is_singular(double roundoff, double margin, sensitivity total) {
    return !(4 * margin * roundoff * sqrt(total.squares) < 1 &&
             4 * margin * 0x1p-53 * total.sum < 1);
}

/* The relative error allowed of an inverse, in units of roundoff * |A| |A^-1|. */
#define INVERSE_ROUNDOFFS 4.0

/* True where that allowance reaches 1, so that no digit is promised. It takes squared Frobenius
 * norms. */
KERNEL_INLINE bool inverse_is_doubtful(double roundoff, double a_squares, double inverse_squares) {
    const double allowance = INVERSE_ROUNDOFFS * roundoff;
    return !(a_squares * inverse_squares * (allowance * allowance) < 1);
}

/* What solving w' P = y' shows of P = A B without its inverse. A pivot's size is |re| + |im|. */
typedef struct solve_signs {
    double least_pivot, greatest_pivot;
    double a_squares, b_squares, w_squares, y_squares; /* squared norms */
} solve_signs;

/* The least starts at infinity, and the greatest at zero. */
KERNEL_INLINE void solve_signs_add_pivot(solve_signs *signs, double size) {
    signs->least_pivot = size < signs->least_pivot ? size : signs->least_pivot;
    signs->greatest_pivot = size > signs->greatest_pivot ? size : signs->greatest_pivot;
}

/* True where a pivot is lost in the rounding of the product or of the elimination, or w has grown
 * as if one were. */
KERNEL_INLINE bool solve_is_doubtful(double roundoff, int n, solve_signs signs) {
    const double terms = sqrt(signs.a_squares) * sqrt(signs.b_squares) / n;
    const double noise = roundoff * fmax(signs.greatest_pivot, isfinite(terms) ? terms : 0),
                 growth = 32 * noise;
    return !(signs.least_pivot > 4 * n * noise &&
             signs.w_squares * growth * growth * n <= signs.y_squares);
}

/* Compares every element of every member with an inverse computed in FP64. Where the variants are
 * in FP64 themselves, a Newton step from a residual with 20 more bits puts the reference well ahead
 * of them.
 *
 * The error is |X - A^-1| / |A^-1|, divided by the condition number |A| |A^-1|, in Frobenius norms.
 * Where that condition is so large that it would allow anything, both are taken after scaling the
 * rows and columns. */
#include "variants/inverse/check.h"

#include "kernels/dense/singular.h"
#include "variants/common/scaled_inverse.h"
#include "variants/inverse/inverse.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The relative error allowed of a scaled member, however ill-conditioned. */
static const double LARGEST_ERROR = 0.25;

/* The reference is one of these for each member, then each member's scales, then the inverses, then
 * for FP64 their corrections. */
typedef struct summary {
    double error_unit; /* the gap from the inverse that counts as an error of 1 */
    standing standing;
    bool is_scaled; /* the gap is measured after scaling */
} summary;

typedef struct view {
    const gt_operand *operands;
    bool is_hpd;
    summary *summaries;
    double *scales;
    gt_operand inverses, corrections;
} view;

static view view_of(const gt_problem *problem, const gt_operand *operands, const void *reference) {
    view v = {operands,
              gt_case_is(problem->spec, "structure", "hpd"),
              (summary *)reference,
              (double *)((summary *)reference + operands->shape[0]),
              *operands,
              {0}};
    v.inverses.dtype = gt_dtype_is_complex(operands->dtype) ? GT_C128 : GT_F64;
    v.inverses.data[GT_VALUES] = v.scales + 2 * operands->shape[0] * operands->shape[1];
    if (gt_dtype_is_single(operands->dtype)) return v;
    v.corrections = v.inverses;
    v.corrections.data[GT_VALUES] = member(&v.inverses, operands->shape[0]);
    return v;
}

double inverse_reference_bytes(const gt_operand *a) {
    return 2 * (double)gt_operand_bytes(a) +
           (double)a->shape[0] * (sizeof(summary) + 2.0 * (double)a->shape[1] * sizeof(double));
}

/* Rounds to 21 bits below the largest entry, so that a product of two such matrices is exact. */
static void split(const complex_fp64 *values, int count, complex_fp64 *high, complex_fp64 *low) {
    double largest = 0;
    for (int i = 0; i < count; i++)
        largest = fmax(largest, fmax(fabs(creal(values[i])), fabs(cimag(values[i]))));
    const double shift = ldexp(1.5, ilogb(largest) + 32);
    for (int i = 0; i < count; i++) {
        high[i] = (creal(values[i]) + shift - shift) + (cimag(values[i]) + shift - shift) * I;
        low[i] = values[i] - high[i];
    }
}

/* Leaves X (I - A X) at the start of `scratch`, which holds six matrices. */
static void correct(int n, const complex_fp64 *a, const complex_fp64 *x, complex_fp64 *scratch) {
    const int size = n * n;
    complex_fp64 *a_high = scratch, *a_low = a_high + size, *x_high = a_low + size,
                 *x_low = x_high + size, *term = x_low + size, *residual = term + size;
    split(a, size, a_high, a_low);
    split(x, size, x_high, x_low);
    const complex_fp64 *const factors[3][2] = {{a_high, x_high}, {a_high, x_low}, {a_low, x}};
    for (int i = 0; i < size; i++) residual[i] = i % (n + 1) == 0;
    for (int pair = 0; pair < 3; pair++) {
        fp64_product(n, factors[pair][0], factors[pair][1], term);
        for (int i = 0; i < size; i++) residual[i] -= term[i];
    }
    fp64_product(n, x, residual, scratch);
}

/* Takes the inverse of a scaled matrix to that of the matrix itself. */
static void unscale(int n, const double *scales, complex_fp64 *x) {
    for (int at = 0; at < n * n; at++) x[at] = x[at] * scales[n + at / n] * scales[at % n];
}

static void invert_member(const void *context, int64_t i, complex_fp64 *scratch) {
    const view *v = context;
    const batch shape = {GT_C128, batch_of(v->operands).n, 1};
    const int n = shape.n, size = n * n;
    const double roundoff = gt_dtype_roundoff(v->operands->dtype);
    complex_fp64 *a = scratch, *x = a + size, *rest = x + size;
    fp64_load(&v->operands[INVERSE_A], i, a);
    memcpy(x, a, matrix_bytes(shape));
    const bool breaks_down = lapack_invert(shape, x, rest) != 0;
    const double a_squares = fp64_squares(a, size),
                 x_squares = breaks_down ? INFINITY : fp64_squares(x, size);

    /* Cholesky's square roots are rounded, and then squared: that shows where the condition is
     * near 1. */
    summary *out = &v->summaries[i];
    *out = (summary){(sqrt(a_squares * x_squares) + v->is_hpd) * sqrt(x_squares), SOUND, false};
    const bool is_doubtful =
        inverse_is_doubtful(BORDERLINE_MARGIN * roundoff, a_squares, x_squares);
    double *scales = v->scales + 2 * i * n;
    if (is_doubtful) {
        out->standing = invert_scaled(n, a, roundoff, scales, x, rest);
        if (out->standing == SINGULAR) return;
        /* Short of this, a variant may have kept the answer of its quick elimination. */
        out->is_scaled = inverse_is_doubtful(roundoff / BORDERLINE_MARGIN, a_squares, x_squares);
    }
    if (out->is_scaled) {
        const double norm = sqrt(fp64_squares(x, size));
        out->error_unit = norm * fmin(norm * sqrt(fp64_squares(a, size)) + v->is_hpd,
                                      LARGEST_ERROR / (INVERSE_ROUNDOFFS * roundoff));
    }
    if (v->corrections.rank) {
        correct(n, a, x, rest);
        if (is_doubtful) unscale(n, scales, rest);
        fp64_store(&v->corrections, i, rest);
    }
    if (is_doubtful) unscale(n, scales, x);
    fp64_store(&v->inverses, i, x);
    for (int at = 0; at < size && is_doubtful; at++)
        if (!fits_dtype(v->operands->dtype, x[at])) out->standing = BORDERLINE;
    if (!v->is_hpd || out->standing != SOUND) return;
    fp64_load(&v->operands[INVERSE_A], i, a);
    if (lapack_invert_definite(shape, a) != 0) out->standing = NOT_AS_PROMISED;
}

gt_status inverse_reference(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                            int round, void **out, gt_error *error) {
    (void)seed, (void)round;
    *out = malloc((size_t)inverse_reference_bytes(operands));
    if (!*out) return GT_FAIL(error, GT_NO_MEMORY, "out of memory for the reference");
    const view v = view_of(problem, operands, *out);
    return fp64_for_members(batch_of(operands), 8, invert_member, &v, error);
}

static standing standing_of(const void *context, int64_t i) {
    return ((const view *)context)->summaries[i].standing;
}

static double error_of(const void *context, int64_t i) {
    const view *v = context;
    const int n = batch_of(v->operands).n;
    const double *scales = v->summaries[i].is_scaled ? v->scales + 2 * i * n : NULL;
    double squares = 0;
    for (int64_t k = 0, at = i * n * n; k < (int64_t)n * n; k++, at++) {
        complex_fp64 gap = fp64_at(&v->operands[INVERSE_X], at) - fp64_at(&v->inverses, at) -
                           (v->corrections.rank ? fp64_at(&v->corrections, at) : 0);
        if (scales) gap = gap / scales[n + k / n] / scales[k % n];
        squares += creal(gap) * creal(gap) + cimag(gap) * cimag(gap);
    }
    return sqrt(squares) / v->summaries[i].error_unit;
}

gt_status inverse_check(const gt_problem *problem, const void *reference,
                        const gt_operand *operands, gt_verdict *verdict, gt_error *error) {
    const view v = view_of(problem, operands, reference);
    return members_check(problem,
                         &(member_check){&operands[INVERSE_STATUS],
                                         INVERSE_ROUNDOFFS * gt_dtype_roundoff(operands->dtype),
                                         standing_of, error_of, &v},
                         verdict, error);
}

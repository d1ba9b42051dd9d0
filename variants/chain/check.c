/* Solves P v = x and w' P = y' in FP64, where P = A B. Then z = y' v + w' (x - A (B v)) in long
 * double is wrong only by the product of the two solves' errors, which puts it ahead of FP64
 * variants too.
 *
 * The error is the gap from that, divided by |A| |B| |v| |w| / n in Frobenius norms: the change in
 * z that rounding each term of the product would make. Where a few entries hold most of the norms,
 * that can be less than z's own rounding, so it is never taken below |z|. */
#include "variants/chain/check.h"

#include "kernels/dense/singular.h"
#include "variants/chain/chain.h"
#include "variants/common/lapack.h"
#include "variants/common/members.h"
#include "variants/common/wide.h"

#include <math.h>
#include <stdlib.h>

enum { TOLERANCE_IN_ROUNDOFFS = 16 };

typedef long double complex extended;

typedef struct expected {
    extended z;
    double error_unit;
    standing standing;
} expected;

typedef struct view {
    const gt_operand *operands;
    expected *members;
} view;

double chain_reference_bytes(const gt_operand *a) { return (double)a->shape[0] * sizeof(expected); }

/* Spelled out, because the operator goes through a library call that mends infinities. */
static extended dot(const wide *row, const extended *vector, int n) {
    long double re = 0, im = 0;
    for (int j = 0; j < n; j++) {
        re += creal(row[j]) * creall(vector[j]) - cimag(row[j]) * cimagl(vector[j]);
        im += creal(row[j]) * cimagl(vector[j]) + cimag(row[j]) * creall(vector[j]);
    }
    return re + im * I;
}

static extended corrected_z(int n, const wide *a, const wide *b, const wide *x, const wide *y,
                            const wide *v, const wide *w) {
    extended long_v[LAPACK_LARGEST_N], b_v[LAPACK_LARGEST_N], z = 0;
    for (int i = 0; i < n; i++) long_v[i] = v[i];
    for (int i = 0; i < n; i++) b_v[i] = dot(b + (ptrdiff_t)i * n, long_v, n);
    for (int i = 0; i < n; i++)
        z += conj(y[i]) * long_v[i] + w[i] * (x[i] - dot(a + (ptrdiff_t)i * n, b_v, n));
    return z;
}

static void solve_member(const void *context, int64_t index, wide *scratch) {
    const view *in = context;
    const batch shape = {GT_C128, batch_of(in->operands).n, 1};
    const int n = shape.n, size = n * n;
    wide *a = scratch, *b = a + size, *p = b + size, *x = p + size, *y = x + n, *v = y + n,
         *w = v + n;
    wide *const inputs[] = {[CHAIN_A] = a, [CHAIN_B] = b, [CHAIN_X] = x, [CHAIN_Y] = y};
    for (int i = CHAIN_A; i <= CHAIN_Y; i++) wide_load(&in->operands[i], index, inputs[i]);

    int pivots[LAPACK_LARGEST_N];
    solve_signs signs = {.least_pivot = INFINITY,
                         .a_squares = wide_squares(a, size),
                         .b_squares = wide_squares(b, size),
                         .y_squares = wide_squares(y, n)};
    expected *out = &in->members[index];
    out->standing = SINGULAR;
    wide_product(n, a, b, p);
    if (lapack_factor(shape, p, pivots) != 0) return;
    for (int i = 0; i < n; i++) {
        solve_signs_add_pivot(&signs, fabs(creal(p[i * n + i])) + fabs(cimag(p[i * n + i])));
        v[i] = x[i];
        w[i] = conj(y[i]);
    }
    if (lapack_solve(shape, p, pivots, true, v) != 0 ||
        lapack_solve(shape, p, pivots, false, w) != 0)
        return;
    signs.w_squares = wide_squares(w, n);

    const double roundoff = gt_dtype_roundoff(in->operands->dtype);
    if (solve_is_singular(SINGULAR_MARGIN * roundoff, n, signs)) return;
    out->standing = solve_is_singular(BORDERLINE_MARGIN * roundoff, n, signs) ? BORDERLINE : SOUND;
    out->z = corrected_z(n, a, b, x, y, v, w);
    out->error_unit = sqrt(signs.a_squares) * sqrt(wide_squares(v, n)) * sqrt(signs.b_squares) *
                      sqrt(signs.w_squares) / n;
    out->error_unit = fmax(out->error_unit, (double)cabsl(out->z));
}

gt_status chain_reference(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                          int round, void **out, gt_error *error) {
    (void)seed, (void)round;
    (void)problem;
    *out = malloc((size_t)chain_reference_bytes(operands));
    if (!*out) return GT_FAIL(error, GT_NO_MEMORY, "out of memory for the reference");
    return wide_for_members(batch_of(operands), 7, solve_member, &(view){operands, *out}, error);
}

static standing standing_of(const void *context, int64_t i) {
    return ((const view *)context)->members[i].standing;
}

static double error_of(const void *context, int64_t i) {
    const view *in = context;
    const double gap = (double)cabsl(wide_at(&in->operands[CHAIN_Z], i) - in->members[i].z);
    return gap == 0 ? 0 : gap / in->members[i].error_unit;
}

gt_status chain_check(const gt_problem *problem, const void *reference, const gt_operand *operands,
                      gt_verdict *verdict, gt_error *error) {
    (void)problem;
    const view in = {operands, (expected *)reference};
    return members_check(
        &(member_check){&operands[CHAIN_STATUS],
                        TOLERANCE_IN_ROUNDOFFS * gt_dtype_roundoff(operands->dtype), standing_of,
                        error_of, &in},
        verdict, error);
}

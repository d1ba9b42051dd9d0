/* Solves P v = x and w' P = y' in FP64, where P = A B. Then z = y' v + w' (x - A (B v)) in long
 * double is wrong only by the product of the two solves' errors, which puts it ahead of FP64
 * variants too.
 *
 * The error is the gap from that, divided by |A| |B| |v| |w| / n in Frobenius norms: the change in
 * z that rounding each term of the product would make. Where a few entries hold most of the norms,
 * that can be less than z's own rounding, so it is never taken below |z|.
 *
 * Where P is too ill-conditioned or badly scaled for that to mean anything, it solves with A and
 * with B in turn, and divides by the most that rounding their entries could change z. */
#include "variants/chain/check.h"

#include "kernels/dense/singular.h"
#include "variants/chain/chain.h"
#include "variants/common/scaled_inverse.h"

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
static extended dot(const complex_fp64 *row, int64_t stride, const extended *vector, int n) {
    long double re = 0, im = 0;
    for (int j = 0; j < n; j++) {
        re +=
            creal(row[j * stride]) * creall(vector[j]) - cimag(row[j * stride]) * cimagl(vector[j]);
        im +=
            creal(row[j * stride]) * cimagl(vector[j]) + cimag(row[j * stride]) * creall(vector[j]);
    }
    return re + im * I;
}

static extended corrected_z(int n, const complex_fp64 *a, const complex_fp64 *b,
                            const complex_fp64 *x, const complex_fp64 *y, const complex_fp64 *v,
                            const complex_fp64 *w) {
    extended long_v[LAPACK_LARGEST_N], b_v[LAPACK_LARGEST_N], z = 0;
    for (int i = 0; i < n; i++) long_v[i] = v[i];
    for (int i = 0; i < n; i++) b_v[i] = dot(b + (ptrdiff_t)i * n, 1, long_v, n);
    for (int i = 0; i < n; i++)
        z += conj(y[i]) * long_v[i] + w[i] * (x[i] - dot(a + (ptrdiff_t)i * n, 1, b_v, n));
    return z;
}

/* One of A and B, scaled, with its inverse. */
typedef struct factor {
    int n;
    complex_fp64 *matrix, *inverse;
    double scales[2 * LAPACK_LARGEST_N];
} factor;

/* Solves the unscaled system M v = b, or with `transposed`, v' M = b', and refines it. */
static void solve_factor(const factor *f, bool transposed, const extended *b, extended *v) {
    enum { STEPS = 4 };
    const int n = f->n, down = transposed ? 1 : n, across = transposed ? n : 1;
    const double *of_b = f->scales + (transposed ? n : 0), *of_v = f->scales + (transposed ? 0 : n);
    extended residual[LAPACK_LARGEST_N];
    for (int i = 0; i < n; i++) v[i] = 0;
    for (int step = 0; step < STEPS; step++) {
        for (int64_t i = 0; i < n; i++)
            residual[i] = b[i] * of_b[i] - dot(f->matrix + i * down, across, v, n);
        for (int64_t i = 0; i < n; i++) v[i] += dot(f->inverse + i * down, across, residual, n);
    }
    for (int i = 0; i < n; i++) v[i] *= of_v[i];
}

/* |left|' |M| |right| */
static double weigh_factor(const factor *f, const extended *left, const extended *right) {
    double sizes[LAPACK_LARGEST_N], sum = 0;
    for (int j = 0; j < f->n; j++) sizes[j] = (double)(cabsl(right[j]) / f->scales[f->n + j]);
    for (int i = 0; i < f->n; i++) {
        double row = 0;
        for (int j = 0; j < f->n; j++) row += cabs(f->matrix[i * f->n + j]) * sizes[j];
        sum += (double)(cabsl(left[i]) / f->scales[i]) * row;
    }
    return sum;
}

/* It scales `a` and `b` in place. `scratch` holds three matrices. */
static expected solve_by_factors(batch shape, complex_fp64 *a, complex_fp64 *b,
                                 const complex_fp64 *x, const complex_fp64 *y,
                                 complex_fp64 *scratch) {
    const int n = shape.n, size = n * n;
    factor factors[] = {{n, a, scratch, {0}}, {n, b, scratch + size, {0}}};
    expected out = {.standing = SOUND};
    for (factor *f = factors; f < factors + 2; f++) {
        const standing own = invert_scaled(n, f->matrix, gt_dtype_roundoff(shape.dtype), f->scales,
                                           f->inverse, scratch + size + size);
        if (own > out.standing) out.standing = own;
    }
    if (out.standing == SINGULAR) return out;
    /* x, A^-1 x and P^-1 x; and y', y' B^-1 and y' P^-1. */
    extended right[3][LAPACK_LARGEST_N] = {0}, left[3][LAPACK_LARGEST_N] = {0};
    for (int i = 0; i < n; i++) right[0][i] = x[i], left[0][i] = conj(y[i]);
    for (int k = 0; k < 2; k++) {
        solve_factor(&factors[k], false, right[k], right[k + 1]);
        solve_factor(&factors[1 - k], true, left[k], left[k + 1]);
    }
    for (int i = 0; i < n; i++) out.z += left[0][i] * right[2][i];
    out.error_unit =
        weigh_factor(&factors[0], left[2], right[1]) + weigh_factor(&factors[1], left[1], right[2]);
    if (!fits_dtype(shape.dtype, (complex_fp64)out.z)) out.standing = BORDERLINE;
    return out;
}

static void solve_member(const void *context, int64_t index, complex_fp64 *scratch) {
    const view *in = context;
    const batch shape = {GT_C128, batch_of(in->operands).n, 1};
    const int n = shape.n, size = n * n;
    complex_fp64 *a = scratch, *b = a + size, *p = b + size, *x = p + size, *y = x + n, *v = y + n,
                 *w = v + n;
    complex_fp64 *const inputs[] = {[CHAIN_A] = a, [CHAIN_B] = b, [CHAIN_X] = x, [CHAIN_Y] = y};
    for (int i = CHAIN_A; i <= CHAIN_Y; i++) fp64_load(&in->operands[i], index, inputs[i]);

    int pivots[LAPACK_LARGEST_N];
    solve_signs signs = {.least_pivot = INFINITY,
                         .a_squares = fp64_squares(a, size),
                         .b_squares = fp64_squares(b, size),
                         .y_squares = fp64_squares(y, n)};
    fp64_product(n, a, b, p);
    bool is_solved = lapack_factor(shape, p, pivots) == 0;
    for (int i = 0; i < n; i++) {
        solve_signs_add_pivot(&signs, fabs(creal(p[i * n + i])) + fabs(cimag(p[i * n + i])));
        v[i] = x[i];
        w[i] = conj(y[i]);
    }
    is_solved = is_solved && lapack_solve(shape, p, pivots, true, v) == 0 &&
                lapack_solve(shape, p, pivots, false, w) == 0;
    signs.w_squares = is_solved ? fp64_squares(w, n) : INFINITY;

    const double roundoff = gt_dtype_roundoff(in->operands->dtype),
                 unit = sqrt(signs.a_squares) * sqrt(fp64_squares(v, n)) * sqrt(signs.b_squares) *
                        sqrt(signs.w_squares) / n;
    expected *out = &in->members[index];
    if (!solve_is_doubtful(BORDERLINE_MARGIN * roundoff, n, signs)) {
        *out = (expected){corrected_z(n, a, b, x, y, v, w), unit, SOUND};
        if (!fits_dtype(in->operands->dtype, (complex_fp64)out->z)) out->standing = BORDERLINE;
    } else {
        *out = solve_by_factors(batch_of(in->operands), a, b, x, y, w + n);
        /* Short of this, a variant may have kept the answer of its quick elimination. */
        if (!solve_is_doubtful(roundoff / BORDERLINE_MARGIN, n, signs))
            out->error_unit =
                fmax(out->error_unit, unit * (out->standing == SOUND ? BORDERLINE_ALLOWANCE : 1));
    }
    out->error_unit = fmax(out->error_unit, (double)cabsl(out->z));
}

gt_status chain_reference(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                          int round, void **out, gt_error *error) {
    (void)seed, (void)round;
    (void)problem;
    *out = malloc((size_t)chain_reference_bytes(operands));
    if (!*out) return GT_FAIL(error, GT_NO_MEMORY, "out of memory for the reference");
    return fp64_for_members(batch_of(operands), 10, solve_member, &(view){operands, *out}, error);
}

static standing standing_of(const void *context, int64_t i) {
    return ((const view *)context)->members[i].standing;
}

static double error_of(const void *context, int64_t i) {
    const view *in = context;
    const double gap = (double)cabsl(fp64_at(&in->operands[CHAIN_Z], i) - in->members[i].z);
    return gap == 0 ? 0 : gap / in->members[i].error_unit;
}

gt_status chain_check(const gt_problem *problem, const void *reference, const gt_operand *operands,
                      gt_verdict *verdict, gt_error *error) {
    const view in = {operands, (expected *)reference};
    return members_check(
        problem,
        &(member_check){&operands[CHAIN_STATUS],
                        TOLERANCE_IN_ROUNDOFFS * gt_dtype_roundoff(operands->dtype), standing_of,
                        error_of, &in},
        verdict, error);
}

/* Scaling and squaring with a diagonal Pade approximant, as in Higham's method, but with the degree
 * and scaling chosen for the tolerance. It needs fewer products than Taylor, and a dense solve. */
#include "variants/common/cusolver.h"
#include "variants/expm/dense/on_device.h"
#include "variants/expm/dense/verified.h"

#include <math.h>

enum { ODD, A, A2, A4, A6, EVEN, WORK, MATRICES };
enum { LOW_DEGREE = 7, HIGH_DEGREE = 13 };

typedef struct state {
    algebra al;
    cusolver_lu lu;
    int *pivot_info;
} state;

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    GT_TRY(algebra_create(plan, &device_algebra, operands, MATRICES + VERIFYING_MATRICES, &s->al,
                          error));
    GT_TRY(device_alloc(plan, sizeof *s->pivot_info, &s->pivot_info, error));
    return cusolver_lu_open(plan, ((device_state *)s->al.state)->dtype, s->al.n, s->al.m[A], &s->lu,
                            error);
}

/* The error's leading term is (m!)^2 / ((2m)! (2m + 1)!) A^(2m + 1). The solve loses e^reach. */
static int squarings_for(const algebra *al, int degree, double norm, double reach) {
    const double constant =
        exp(2 * lgamma(degree + 1) - lgamma(2 * degree + 1) - lgamma(2 * degree + 2));
    int squarings = 0;
    for (; reach > 5 || 2 * constant * norm * pow(reach, 2 * degree) > al->tolerance / 8 ||
           (reach > 1 && ldexp(al->roundoff * exp(reach), squarings) > al->tolerance / 8);
         squarings++)
        reach /= 2;
    return squarings;
}

/* The numerator's even terms, or with `odd` its odd terms less one factor of A. */
static gt_status half_of(algebra *al, int degree, int squarings, bool odd, void *out,
                         gt_error *error) {
    term terms[HIGH_DEGREE / 2 + 1];
    long double coefficient = 1;
    for (int j = 0; j <= degree; j++) {
        const int within = j < 2 ? 0 : (j / 2 - 1) % 3 + 1;
        if (j % 2 == odd)
            terms[j / 2] = (term){ldexpl(coefficient, -2 * within * squarings), al->m[A + within]};
        coefficient *= (long double)(degree - j) / ((j + 1) * (2 * degree - j));
    }
    GT_TRY(al->ops->add(al, terms[0].factor, 3, terms + 1, out, error));
    if (degree == LOW_DEGREE) return GT_OK;
    GT_TRY(al->ops->add(al, 0, 3, terms + 4, al->m[WORK], error));
    return algebra_multiply(al, ldexp(1, -6 * squarings), al->m[A6], al->m[WORK], 1, out, error);
}

/* With U the odd part and V the even, solves (V - U) X = V + U, or = 2 U for X - I. These all
 * commute, so it does not matter that cuSOLVER sees them transposed. */
static gt_status divide(state *s, int degree, const approximant *x, gt_error *error) {
    algebra *al = &s->al;
    void *const *m = al->m;
    GT_TRY(half_of(al, degree, x->squarings, true, m[EVEN], error));
    GT_TRY(algebra_multiply(al, ldexp(1, -x->squarings), m[A], m[EVEN], 0, m[ODD], error));
    GT_TRY(half_of(al, degree, x->squarings, false, m[EVEN], error));
    GT_TRY(al->ops->add(al, 0, 2, (term[]){{1, m[EVEN]}, {-1, m[ODD]}}, m[WORK], error));
    GT_TRY(al->ops->add(al, 0, 2, (term[]){{1, x->less_identity ? m[ODD] : m[EVEN]}, {1, m[ODD]}},
                        m[ODD], error));
    GT_TRY(cusolver_lu_factor(&s->lu, m[WORK], s->pivot_info, error));
    GT_TRY(cusolver_lu_solve(&s->lu, m[WORK], al->n, m[ODD], error));
    int info = 0;
    GT_TRY(device_read(al->plan, &info, s->pivot_info, sizeof info, error));
    return info == 0 ? GT_OK : GT_FAIL(error, GT_FAILED, "the Pade denominator is singular");
}

static gt_status approximate(algebra *al, double norm, approximant *x, gt_error *error) {
    square_survey even[3];
    GT_TRY(algebra_multiply(al, 1, al->m[A], al->m[A], 0, al->m[A2], error));
    GT_TRY(algebra_multiply(al, 1, al->m[A2], al->m[A2], 0, al->m[A4], error));
    GT_TRY(algebra_multiply(al, 1, al->m[A2], al->m[A4], 0, al->m[A6], error));
    GT_TRY(al->ops->survey(al, 3, &al->m[A2], 0, even, error));
    if (!isfinite(even[1].row_sum + even[2].row_sum))
        return GT_FAIL(error, GT_FAILED, "the sixth power of the matrix overflows");

    const double reach = fmax(pow(even[1].row_sum, 1.0 / 4), pow(even[2].row_sum, 1.0 / 6));
    const int low = squarings_for(al, LOW_DEGREE, norm, reach),
              high = squarings_for(al, HIGH_DEGREE, norm, reach);
    const bool is_low = low < high + 2; /* the high degree costs two more products */
    *x = (approximant){al->m[ODD],
                       al->m[EVEN],
                       is_low ? low : high,
                       algebra_needs_care(al, is_low ? low : high),
                       reach,
                       even[0].row_sum};
    return divide(gt_plan_state(al->plan), is_low ? LOW_DEGREE : HIGH_DEGREE, x, error);
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return verified_run(&((state *)gt_plan_state(plan))->al, approximate, operands, error);
}

const gt_variant expm_pade_cusolver = {
    BUILT_IN_VARIANT,
    .name = "pade-cusolver",
    .description = "Pade with scaling and squaring, on cuBLAS and cuSOLVER",
    .kind = GT_VENDOR,
    .flags = GT_BLOCKS_HOST,
    .params = PARAMS(ARITHMETIC_PARAM("f32")),
    .state_size = sizeof(state),
    .create = create,
    .run = run,
};

#include "variants/expm/dense/verified.h"

#include "kernels/exponential/rounding.h"
#include "variants/expm/accuracy.h"
#include "variants/expm/work_limit.h"

/* Matrices that are free once there is an approximant. */
enum { BOUND = 1, SCRATCH = 2, MAGNITUDES = 3 };

typedef struct first_result {
    algebra *al;
    dense_method *method;
    const gt_operand *a;
    double norm_of_a, norm;
    void *at;
} first_result;

static gt_status add_rounding(algebra *al, const approximant *x, double keep, gt_error *error) {
    GT_TRY(al->ops->magnitudes(al, x->at, 0, al->m[SCRATCH], error));
    const term terms[] = {{2 * al->roundoff, al->m[SCRATCH]}, {keep, al->m[BOUND]}};
    return al->ops->add(al, 0, keep == 0 ? 1 : 2, terms, al->m[BOUND], error);
}

/* Squares, and bounds the error of each entry: D becomes |X| D + D |X|. That stays small for a
 * stiff matrix whose fast modes just decay. It gives up once the bound has no more to say. */
static gt_status square_with_bound(algebra *al, approximant *x, double *estimate, gt_error *error) {
    GT_TRY(add_rounding(al, x, 0, error));
    for (int i = 0;; i++) {
        double norm = 0, bound = 0;
        GT_TRY(al->ops->magnitudes(al, x->at, x->less_identity, al->m[MAGNITUDES], error));
        GT_TRY(al->ops->frobenius(al, al->m[MAGNITUDES], &norm, error));
        GT_TRY(al->ops->frobenius(al, al->m[BOUND], &bound, error));
        *estimate = norm == 0 || !isfinite(norm) ? 0 : bound / norm;
        if (i == x->squarings || norm == 0 || !isfinite(norm)) return GT_OK;
        if (!(*estimate < 0.25)) return GT_OK;
        GT_TRY(algebra_multiply(al, 1, al->m[MAGNITUDES], al->m[BOUND], 0, al->m[SCRATCH], error));
        GT_TRY(algebra_multiply(al, 1, al->m[BOUND], al->m[MAGNITUDES], 1, al->m[SCRATCH], error));
        GT_TRY(al->ops->add(al, 0, 1, &(term){1, al->m[SCRATCH]}, al->m[BOUND], error));
        GT_TRY(algebra_square(al, x, error));
        GT_TRY(add_rounding(al, x, 1, error));
    }
}

static gt_status square_all(algebra *al, approximant *x, gt_error *error) {
    for (int i = 0; i < x->squarings; i++) GT_TRY(algebra_square(al, x, error));
    return GT_OK;
}

/* exp(A) as a third, fifth or ninth power, since only a factor that is no power of two changes how
 * the work rounds. Its truncation is kept well under that of the first result. */
static gt_status repeat(void *context, int attempt, double *distance, gt_error *error) {
    const first_result *first = context;
    algebra *al = first->al;
    const int parts = (1 << attempt) + 1;
    const double tolerance = al->tolerance;
    approximant x;
    GT_TRY(al->ops->load(al, first->a, al->m[1], error));
    GT_TRY(al->ops->add(al, 0, 1, &(term){1.0L / parts, al->m[1]}, al->m[1], error));
    al->tolerance /= 16 * parts;
    const gt_status status = first->method(al, first->norm_of_a / parts, &x, error);
    al->tolerance = tolerance;
    GT_TRY(status);
    GT_TRY(square_all(al, &x, error));
    GT_TRY(algebra_make_whole(al, &x, error));
    const void *even_power = x.at;
    for (int i = 1; i <= attempt; even_power = al->m[i++])
        GT_TRY(algebra_multiply(al, 1, even_power, even_power, 0, al->m[i], error));
    GT_TRY(algebra_multiply(al, 1, even_power, x.at, 0, x.spare, error));
    GT_TRY(al->ops->add(al, 0, 2, (term[]){{1, x.spare}, {-1, first->at}}, x.spare, error));
    GT_TRY(al->ops->frobenius(al, x.spare, distance, error));
    *distance = (double)(*distance / error_scale(first->norm, (double)(al->n * al->n),
                                                 first->a->dtype, tolerance));
    return GT_OK;
}

/* Gives the squared approximant, in the algebra's last matrix, and an estimate of its error. */
static gt_status square_and_estimate(first_result *first, approximant *x, double *estimate,
                                     gt_error *error) {
    algebra *al = first->al;
    const double normal = *estimate = normal_error(al->roundoff, x->reach);
    const bool needs_bound = normal > ROUNDING_SHARE * al->tolerance;
    if (x->squarings * (needs_bound ? 3 : 1) > most_dense_products(first->a->home, al->n))
        return GT_FAIL(error, GT_DECLINED,
                       "with a norm of %.2g, the %d squarings of so large a matrix would take too "
                       "long",
                       x->reach, x->squarings);
    GT_TRY(needs_bound ? square_with_bound(al, x, estimate, error) : square_all(al, x, error));
    if (needs_bound && !(*estimate <= ROUNDING_SHARE * al->tolerance)) {
        *estimate = fmin(*estimate, normal) / ROUNDING_SHARE;
        return GT_OK;
    }
    GT_TRY(algebra_make_whole(al, x, error));
    GT_TRY(al->ops->add(al, 0, 1, &(term){1, x->at}, first->at, error));
    x->at = first->at;
    GT_TRY(al->ops->frobenius(al, x->at, &first->norm, error));
    if (!isfinite(first->norm)) return fail_as_overflowed(error);

    double measured = 0;
    GT_TRY(estimate_by_repeating(repeat, first, al->tolerance, &measured, error));
    *estimate = fmax(*estimate, measured) +
                underflow_error(first->norm, (double)(al->n * al->n), first->a->dtype);
    return GT_OK;
}

gt_status verified_run(algebra *al, dense_method *method, const gt_operand *operands,
                       gt_error *error) {
    const gt_operand *a = &operands[EXPM_A];
    const double stored = gt_dtype_roundoff(a->dtype);
    square_survey of_a;
    approximant x;
    GT_TRY(algebra_begin(al, operands, &of_a, error));
    GT_TRY(method(al, of_a.row_sum, &x, error));
    if (stored + worst_error(al->roundoff, of_a.row_sum, x.norm_of_square, x.reach) <=
        ROUNDING_SHARE * al->tolerance) {
        GT_TRY(square_all(al, &x, error));
    } else {
        first_result first = {al, method, a, of_a.row_sum, .at = al->m[al->matrices - 1]};
        double estimate = 0;
        GT_TRY(square_and_estimate(&first, &x, &estimate, error));
        GT_TRY(must_meet_tolerance(stored + estimate, al->tolerance, GT_FAILED, error));
    }
    return algebra_finish(al, x, &of_a, operands, error);
}

#include "variants/expm/dense/algebra.h"

#include "kernels/exponential/rounding.h"

#include <math.h>

gt_status algebra_create(gt_plan *plan, const algebra_ops *ops, const gt_operand *operands,
                         int matrices, algebra *out, gt_error *error) {
    static const size_t sizes[] = {sizeof(float), sizeof(double), sizeof(long double)};
    static const double roundoffs[] = {FLT_EPSILON / 2, DBL_EPSILON / 2, LDBL_EPSILON / 2};
    const gt_operand *p = &operands[EXPM_P];
    const precision given = p->dtype == GT_F32 ? SINGLE : DOUBLE,
                    work = param_is(plan, "arithmetic", "f32")        ? SINGLE
                           : param_is(plan, "arithmetic", "f64")      ? DOUBLE
                           : param_is(plan, "arithmetic", "extended") ? EXTENDED
                                                                      : given;
    if (work < given)
        return GT_FAIL(error, GT_DECLINED, "its arithmetic is narrower than the dtype");
    *out = (algebra){.ops = ops,
                     .plan = plan,
                     .n = p->shape[0],
                     .precision = work,
                     .matrix_bytes = (size_t)(p->shape[0] * p->shape[0]) * sizes[work],
                     .tolerance = tolerance_of(plan),
                     .roundoff = roundoffs[work],
                     .borrows_result = work == given,
                     .matrices = matrices};
    for (int i = out->borrows_result; i < matrices; i++)
        GT_TRY(gt_plan_alloc(plan, memory_beside(p), out->matrix_bytes, &out->m[i], error));
    return ops->create ? ops->create(out, error) : GT_OK;
}

gt_status algebra_begin(algebra *al, const gt_operand *operands, square_survey *of_a,
                        gt_error *error) {
    al->products = 0;
    if (al->borrows_result) al->m[0] = operands[EXPM_P].data[GT_VALUES];
    GT_TRY(al->ops->load(al, &operands[EXPM_A], al->m[1], error));
    GT_TRY(al->ops->survey(al, 1, &al->m[1], 0, of_a, error));
    GT_TRY(must_be_finite(of_a->fault, al->n, error));
    return isfinite(of_a->row_sum) ? GT_OK
                                   : GT_FAIL(error, GT_FAILED, "the matrix's norm overflows");
}

gt_status algebra_multiply(algebra *al, double factor, const void *a, const void *b, double keep,
                           void *c, gt_error *error) {
    al->products++;
    return al->ops->multiply(al, factor, a, b, keep, c, error);
}

bool algebra_needs_care(const algebra *al, int squarings) {
    return squarings_need_care(al->roundoff, squarings, al->tolerance);
}

gt_status algebra_make_whole(algebra *al, approximant *x, gt_error *error) {
    if (x->less_identity) GT_TRY(al->ops->add(al, 1, 1, &(term){1, x->at}, x->at, error));
    x->less_identity = false;
    return GT_OK;
}

/* (I + E)^2 = I + (E^2 + 2 E). Once I + E is small, E would lose its digits, so the identity goes
 * in. */
gt_status algebra_square(algebra *al, approximant *x, gt_error *error) {
    square_survey whole = {.row_sum = 1};
    if (x->less_identity) GT_TRY(al->ops->survey(al, 1, &x->at, 1, &whole, error));
    if (whole.row_sum < 0.5) GT_TRY(algebra_make_whole(al, x, error));
    GT_TRY(algebra_multiply(al, 1, x->at, x->at, 0, x->spare, error));
    if (x->less_identity)
        GT_TRY(al->ops->add(al, 0, 2, (term[]){{2, x->at}, {1, x->spare}}, x->spare, error));
    approximant_swap(x);
    return GT_OK;
}

gt_status algebra_finish(algebra *al, approximant x, const square_survey *of_a,
                         const gt_operand *operands, gt_error *error) {
    const gt_operand *p = &operands[EXPM_P];
    GT_TRY(algebra_make_whole(al, &x, error));
    square_survey result = {0};
    if (of_a->row_sum > HARMLESS_NORM) GT_TRY(al->ops->survey(al, 1, &x.at, 0, &result, error));
    if (x.at != p->data[GT_VALUES]) GT_TRY(al->ops->store(al, x.at, p, error));
    return write_effort(al->plan, &operands[EXPM_INFO], al->products, x.squarings,
                        !(result.largest <= largest_number(p->dtype)), error);
}

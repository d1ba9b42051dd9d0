/* Compares every element of y with exp(A) v in double-double. */
#include "variants/expmv/check.h"

#include "variants/expm/judge.h"
#include "variants/expm/precise/precise.h"
#include "variants/expmv/expmv.h"

#include <stdlib.h>

typedef struct expected {
    long double uncertainty, truth[];
} expected;

double expmv_reference_bytes(int64_t n) {
    return sizeof(long double) * (double)n + (double)precise_workspace_bytes(n, 1);
}

gt_status expmv_reference(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                          int round, void **out, gt_error *error) {
    (void)seed, (void)round;
    const gt_operand *a = &operands[EXPMV_A], *v = &operands[EXPMV_V];
    const int64_t n = a->shape[0];
    expected *known = *out = malloc(sizeof *known + (size_t)n * sizeof *known->truth);
    if (!known) return GT_FAIL(error, GT_NO_MEMORY, "out of memory for the reference");
    for (int64_t i = 0; i < n; i++)
        known->truth[i] = gt_real_at(v->data[GT_VALUES], v->dtype == GT_F32, i);
    return find_truth(problem->spec, a, 1, known->truth, &known->uncertainty, error);
}

gt_status expmv_check(const gt_problem *problem, const void *reference, const gt_operand *operands,
                      gt_verdict *verdict, gt_error *error) {
    const expected *known = reference;
    const gt_operand *y = &operands[EXPMV_Y];
    comparison found = {.count = (double)y->shape[0], .uncertainty = known->uncertainty};
    for (int64_t i = 0; i < y->shape[0]; i++) {
        const long double miss =
            gt_real_at(y->data[GT_VALUES], y->dtype == GT_F32, i) - known->truth[i];
        found.error_squares += miss * miss;
        found.true_squares += known->truth[i] * known->truth[i];
    }
    return judge_result(problem->spec, found, operands[EXPMV_INFO].data[GT_VALUES], verdict, error);
}

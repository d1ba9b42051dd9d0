/* Compares every element of y with exp(A) v in long double. */
#include "variants/expmv/check.h"

#include <gputune/random.h>

#include "variants/expm/judge.h"
#include "variants/expm/reference.h"
#include "variants/expmv/expmv.h"

#include <stdlib.h>

/* A random vector travels beside v, so that the reference does not take a v that misses the fast
 * modes as a sign that there are none. */
enum { COLUMNS = 2 };

typedef struct expected {
    double norm_of_a;
    long double truth[];
} expected;

double expmv_reference_bytes(int64_t n) { return 3.0 * COLUMNS * sizeof(long double) * (double)n; }

gt_status expmv_reference(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                          int round, void **out, gt_error *error) {
    (void)problem, (void)round;
    const gt_operand *a = &operands[EXPMV_A], *v = &operands[EXPMV_V];
    const int64_t n = a->shape[0];
    expected *known = *out = malloc(sizeof *known + (size_t)n * COLUMNS * sizeof *known->truth);
    if (!known) return GT_FAIL(error, GT_NO_MEMORY, "out of memory for the reference");
    known->norm_of_a = (double)reference_norm(a);
    for (int64_t i = 0; i < n; i++) {
        known->truth[COLUMNS * i] = gt_real_at(v->data[GT_VALUES], v->dtype == GT_F32, i);
        known->truth[COLUMNS * i + 1] = gt_random_uniform(seed, (uint64_t)i);
    }
    GT_TRY(reference_action(a, COLUMNS, known->truth, error));
    for (int64_t i = 0; i < n; i++) known->truth[i] = known->truth[COLUMNS * i];
    return result_must_fit(known->truth, n, a->dtype, error);
}

gt_status expmv_check(const gt_problem *problem, const void *reference, const gt_operand *operands,
                      gt_verdict *verdict, gt_error *error) {
    const expected *known = reference;
    const gt_operand *y = &operands[EXPMV_Y];
    comparison found = {.count = (double)y->shape[0], .norm_of_a = known->norm_of_a};
    for (int64_t i = 0; i < y->shape[0]; i++) {
        const long double miss =
            gt_real_at(y->data[GT_VALUES], y->dtype == GT_F32, i) - known->truth[i];
        found.error_squares += miss * miss;
        found.true_squares += known->truth[i] * known->truth[i];
    }
    return judge_result(problem->spec, found, operands[EXPMV_INFO].data[GT_VALUES], verdict, error);
}

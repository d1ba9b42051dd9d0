/* Recomputes the true residual on the host, whatever the solver believes. Sums are in long double,
 * so that the check's own rounding stays below that of an FP64 solver. */
#include "variants/solve/check.h"

#include "variants/solve/solve.h"

#include <math.h>

static double relative_residual(const gt_operand *operands) {
    const gt_operand *a = &operands[SOLVE_A];
    const int32_t *starts = a->data[GT_ROW_STARTS], *columns = a->data[GT_COLUMNS];
    const void *b = operands[SOLVE_B].data[GT_VALUES], *x = operands[SOLVE_X].data[GT_VALUES];
    const bool single = gt_dtype_is_single(a->dtype);
    long double residual_squares = 0, b_squares = 0;
#pragma omp parallel for reduction(+ : residual_squares, b_squares) if (a->nonzeros > 1 << 16)
    for (int64_t row = 0; row < a->shape[0]; row++) {
        long double residual = gt_real_at(b, single, row);
        b_squares += residual * residual;
        for (int32_t i = starts[row]; i < starts[row + 1]; i++)
            residual -= (long double)gt_real_at(a->data[GT_VALUES], single, i) *
                        gt_real_at(x, single, columns[i]);
        /* An unknown whose column is empty reaches no residual, and must still be a number. */
        residual_squares += isfinite(gt_real_at(x, single, row)) ? residual * residual : NAN;
    }
    return residual_squares == 0 ? 0 : (double)sqrtl(residual_squares / b_squares);
}

gt_status solve_check(const gt_problem *problem, const void *reference, const gt_operand *operands,
                      gt_verdict *verdict, gt_error *error) {
    (void)reference;
    static const char *const failures[] = {
        [STOP_LIMIT] = "not converged at max_iterations",
        [STOP_BREAKDOWN] = "breakdown",
        [STOP_STAGNATED] = "not converged: the residual stopped falling",
    };
    const int32_t *info = operands[SOLVE_INFO].data[GT_VALUES];
    const int stop = info[INFO_STOP], iterations = info[INFO_ITERATIONS];
    verdict->error = relative_residual(operands);
    verdict->tolerance = gt_case_real(problem->spec, "tol");
    if (stop < STOP_CONVERGED || stop > STOP_STAGNATED || iterations < 0)
        return GT_FAIL(error, GT_WRONG, "it did not write info");
    gt_metrics_set(&verdict->metrics, "iterations", iterations);
    if (iterations == 0 && verdict->error == 0)
        snprintf(verdict->remark, sizeof verdict->remark,
                 "The right-hand side is zero, so x is too.");
    if (stop == STOP_CONVERGED) return GT_OK;
    return GT_FAIL(error, GT_FAILED, "%s (true residual %.2g after %d iterations)", failures[stop],
                   verdict->error, iterations);
}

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

/* The relative residual that rounding x to its dtype would leave by itself. */
static double rounding_floor(const gt_operand *operands) {
    const gt_operand *a = &operands[SOLVE_A];
    const int32_t *starts = a->data[GT_ROW_STARTS], *columns = a->data[GT_COLUMNS];
    const bool single = gt_dtype_is_single(a->dtype);
    double products = 0, size = 0;
    for (int64_t row = 0; row < a->shape[0]; row++) {
        size = hypot(size, gt_real_at(operands[SOLVE_B].data[GT_VALUES], single, row));
        for (int32_t i = starts[row]; i < starts[row + 1]; i++)
            products = hypot(products,
                             gt_real_at(a->data[GT_VALUES], single, i) *
                                 gt_real_at(operands[SOLVE_X].data[GT_VALUES], single, columns[i]));
    }
    return gt_dtype_roundoff(a->dtype) * products / size;
}

static double forward_error(const gt_operand *x, const double *solution) {
    long double error_squares = 0, true_squares = 0;
    for (int64_t i = 0; i < x->shape[0]; i++) {
        const long double miss =
            gt_real_at(x->data[GT_VALUES], x->dtype == GT_F32, i) - solution[i];
        error_squares += miss * miss;
        true_squares += solution[i] * solution[i];
    }
    return (double)sqrtl(error_squares / true_squares);
}

/* An error is worth a warning past both of these: in itself, and over the tolerance. */
static const double LARGE_ERROR = 1e-3, LARGE_EXCESS = 10;

static gt_status judge_error(const gt_case *spec, double found, gt_verdict *verdict,
                             gt_error *error) {
    const double most = gt_case_real(spec, "max_error");
    if (most > 0 && found > most)
        return GT_FAIL(
            error, GT_WRONG,
            "x is off by %.3g of its norm, and max_error is %.3g; the residual is only %.2g", found,
            most, verdict->error);
    if (most == 0 && found > LARGE_ERROR && found > LARGE_EXCESS * verdict->tolerance)
        snprintf(verdict->warning, sizeof verdict->warning,
                 "the residual is only %.2g, but x is off by %.3g of its norm: the matrix is "
                 "ill-conditioned or singular; set max_error, or lower tol",
                 verdict->error, found);
    return GT_OK;
}

gt_status solve_check(const gt_problem *problem, const void *reference, const gt_operand *operands,
                      gt_verdict *verdict, gt_error *error) {
    static const char *const failures[] = {
        [STOP_LIMIT] = "not converged at max_iterations",
        [STOP_BREAKDOWN] = "breakdown",
        [STOP_STAGNATED] = "not converged: the residual stopped falling",
        [STOP_DIVERGED] = "not converged: the residual grew without bound",
    };
    const int32_t *info = operands[SOLVE_INFO].data[GT_VALUES];
    const int stop = info[INFO_STOP], iterations = info[INFO_ITERATIONS];
    verdict->error = relative_residual(operands);
    verdict->tolerance = gt_case_real(problem->spec, "tol");
    if (stop < STOP_CONVERGED || stop > STOP_DIVERGED || iterations < 0)
        return GT_FAIL(error, GT_WRONG, "it did not write info");
    gt_metrics_set(&verdict->metrics, "iterations", iterations);
    const double found = reference ? forward_error(&operands[SOLVE_X], reference) : NAN;
    if (isfinite(found)) gt_metrics_set(&verdict->metrics, "forward_error", found);
    if (iterations == 0 && verdict->error == 0)
        snprintf(verdict->remark, sizeof verdict->remark,
                 "The right-hand side is zero, so x is too.");
    if (stop == STOP_CONVERGED) return judge_error(problem->spec, found, verdict, error);
    const bool is_at_floor =
        stop == STOP_STAGNATED && verdict->error < fmin(0.1, 4 * rounding_floor(operands));
    return GT_FAIL(
        error, GT_FAILED, "%s (true residual %.2g after %d iteration%s)%s", failures[stop],
        verdict->error, iterations, iterations == 1 ? "" : "s",
        is_at_floor ? "; rounding x alone leaves that much, so raise tol or scale the rows" : "");
}

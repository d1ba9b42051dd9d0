/* Judges x by its error and by its true residual, whatever the solver believes. */
#include "variants/solve/check.h"

#include "variants/solve/accuracy/meter.h"
#include "variants/solve/inputs.h"
#include "variants/solve/solve.h"

#include <inttypes.h>

/* A residual is as good as rounding allows up to this many times what rounding x alone can add. */
static const double ROUNDINGS = 4;

gt_status solve_reference(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                          int round, void **out, gt_error *error) {
    (void)seed, (void)round, (void)out;
    /* The meter depends only on the matrix, so the rounds share it. */
    error_meter **meter = &((solve_inputs *)problem->state)->meter;
    if (*meter) return GT_OK;
    const gt_status status = meter_open(problem->spec, &operands[SOLVE_A], meter, error);
    if (status != GT_OK) meter_close(*meter), *meter = NULL;
    return status;
}

static gt_status judge_by_error(const error_reading *x, double tol, const gt_verdict *verdict,
                                gt_error *error) {
    if (isnan(x->residual)) return GT_OK; /* the harness says so */
    if (isnan(x->error))
        return GT_FAIL(error, GT_WRONG, "x is too far off to measure, with a residual of %.2g",
                       x->residual);
    if (x->error > verdict->tolerance)
        return GT_FAIL(error, GT_WRONG,
                       "x is off by %.3g of its norm, and max_error is %.3g; the residual is %.2g",
                       x->error, verdict->tolerance, x->residual);
    if (x->residual > tol + ROUNDINGS * x->rounding)
        return GT_FAIL(error, GT_WRONG, "the residual is %.3g, and the tolerance %.3g", x->residual,
                       tol);
    return GT_OK;
}

static void note_reading(const error_reading *x, gt_metrics *metrics) {
    if (isfinite(x->residual)) gt_metrics_set(metrics, "residual", x->residual);
    if (isfinite(x->error))
        gt_metrics_set(metrics, x->is_bound ? "error_bound" : "forward_error", x->error);
}

static gt_status check_one(const gt_problem *problem, const gt_operand *operands, int64_t index,
                           gt_verdict *verdict, gt_error *error) {
    error_meter *meter = ((const solve_inputs *)problem->state)->meter;
    const gt_operand b = vector_at(&operands[SOLVE_B], index),
                     answer = vector_at(&operands[SOLVE_X], index);
    const int32_t *info = vector_at(&operands[SOLVE_INFO], index).data[GT_VALUES];
    const int stop = info[INFO_STOP], iterations = info[INFO_ITERATIONS];
    if (stop < STOP_CONVERGED || stop > STOP_DIVERGED || iterations < 0)
        return GT_FAIL(error, GT_WRONG, "it did not write info");
    error_reading x;
    GT_TRY(meter_read(meter, &b, &answer, stop == STOP_CONVERGED, &x, error));
    gt_metrics_set(&verdict->metrics, "iterations", iterations);
    note_reading(&x, &verdict->metrics);
    if (stop != STOP_CONVERGED)
        return GT_FAIL(error, GT_FAILED, "%s (true residual %.2g after %d iteration%s)",
                       stop_reason(stop), x.residual, iterations, iterations == 1 ? "" : "s");
    if (iterations == 0 && x.residual == 0 && vector_count(&operands[SOLVE_B]) == 1 &&
        !has_guess(problem->spec))
        snprintf(verdict->remark, sizeof verdict->remark,
                 "The right-hand side is zero, so x is too.");

    /* A matrix that is singular only to within rounding may still have its own solution found. */
    const double tol = gt_case_real(problem->spec, "tol"), most = max_error_of(problem->spec);
    const bool by_residual = most >= 1 || (meter_found_singular(meter) && !(x.error <= most));
    verdict->error = by_residual ? x.residual : x.error;
    verdict->tolerance = by_residual ? tol : most;
    if (meter_found_singular(meter))
        snprintf(verdict->warning, sizeof verdict->warning,
                 "the matrix is singular, to within the rounding of its entries, so x is one of "
                 "many solutions, and is judged by its residual");
    if (!by_residual) return judge_by_error(&x, tol, verdict, error);
    if (x.residual <= tol && x.scaled_residual > scaled_tolerance_of(problem->spec))
        return GT_FAIL(error, GT_WRONG,
                       "the residual is only %.2g, but %.2g with the rows scaled to one size",
                       x.residual, x.scaled_residual);
    return GT_OK;
}

/* How near a verdict is to failing. NaN is past it. */
static double share_of_tolerance(const gt_verdict *verdict) {
    return isnan(verdict->error) ? INFINITY : verdict->error / verdict->tolerance;
}

/* The verdict is that of the worst right-hand side, with the iterations of them all. */
gt_status solve_check(const gt_problem *problem, const void *reference, const gt_operand *operands,
                      gt_verdict *verdict, gt_error *error) {
    (void)reference;
    const int64_t count = vector_count(&operands[SOLVE_B]);
    const gt_verdict blank = *verdict;
    double iterations = 0;
    for (int64_t i = 0; i < count; i++) {
        gt_verdict own = blank;
        const gt_status status = check_one(problem, operands, i, &own, error);
        if (i == 0 || status != GT_OK || share_of_tolerance(&own) > share_of_tolerance(verdict))
            *verdict = own;
        if (status != GT_OK)
            return count == 1 ? status
                              : GT_CONTEXT(error, status, "right-hand side %" PRId64, i + 1);
        iterations += gt_metrics_get(&own.metrics, "iterations");
    }
    gt_metrics_set(&verdict->metrics, "iterations", iterations);
    return GT_OK;
}

#include "variants/solve/accuracy/bound.h"

#include "kernels/krylov/probe.h"
#include "variants/common/device.h"
#include "variants/solve/accuracy/singular.h"
#include "variants/solve/engine/patience.h"

/* The shares of tol and of max_error that are aimed for. The rest is room for rounding, in the
 * solver's own norms and in the check's. */
static const double RESIDUAL_SHARE = 0.99, ERROR_SHARE = 0.9;

/* A probe's part along any one direction is a random number of variance 1. Its solve must leave a
 * residual smaller than PROBE_LEFT, so a direction hides from one probe in a thousand. The gain
 * takes the part along A's weakest direction to be as small as PROBE_LEAST, and one in forty is
 * smaller. So the gain is the largest of several probes': more where a solve costs little. */
static const double PROBE_LEFT = 1e-3, PROBE_LEAST = 1.0 / 32;
enum { ITERATED_PROBES = 2, DIRECT_PROBES = 4 };

gt_status bound_create(const preconditioner *m, solve_function *solve, error_bound *out,
                       gt_error *error) {
    GT_TRY(max_error_must_be_in_reach(gt_plan_case(m->plan), m->a.dtype, error));
    *out = (error_bound){.solver = {.m = m, .solve = solve}};
    solve_arrays *scratch = &out->solver.scratch;
    const gt_memory memory = memory_beside(&m->a);
    const size_t bytes = (size_t)m->a.shape[0] * gt_dtype_size(m->a.dtype);
    GT_TRY(gt_plan_alloc(m->plan, memory, bytes, &scratch->b, error));
    GT_TRY(gt_plan_alloc(m->plan, memory, bytes, &scratch->x, error));
    return gt_plan_alloc(m->plan, memory, INFO_SIZE * sizeof *scratch->info, &scratch->info, error);
}

double gain_by_dominance(const preconditioner *m) {
    const double *fact = m->facts.of, rows = (double)m->a.shape[0],
                 gain = fmin(fact[FACT_CONSTANT_BOUND], fact[FACT_PARABOLA_BOUND]) *
                        fact[FACT_ROW_SIZE];
    /* Rows of very different sizes make the bound far too high. It is of use only up to that of a
     * chain, the worst of the grids, and while x and its low part have the digits to meet it. */
    const double roundoff = gt_dtype_roundoff(m->a.dtype),
                 most = fmin(4 * rows * rows + 64, 1e-4 / (roundoff * roundoff));
    return gain > 0 && gain <= most ? gain : INFINITY;
}

static gt_status fill_probe(const preconditioner *m, int probe, void *b, gt_error *error) {
    /* This keeps both b and its solution well inside a float's range. */
    const double factor = 1 / sqrt(m->facts.of[FACT_ROW_SIZE]);
    const int64_t rows = m->a.shape[0], first = probe * rows;
    if (m->a.home == GT_DEVICE)
        GT_TRY_CUDA(probe_launch(kernel_type_of(m->a.dtype), first, rows, m->row_sizes, factor, b,
                                 gt_plan_stream(m->plan)),
                    error);
    for (int64_t row = 0; m->a.home == GT_HOST && row < rows; row++)
        gt_real_put(b, m->a.dtype == GT_F32, row,
                    probe_noise(first + row) * (m->row_sizes[row] * factor));
    return GT_OK;
}

gt_status gain_by_probe(const solver *s, double *gain, solver_stop *stop, gt_error *error) {
    const double root = sqrt((double)s->m->a.shape[0]);
    const int probes = is_direct(s) ? DIRECT_PROBES : ITERATED_PROBES;
    *gain = 0;
    for (int probe = 0; probe < probes && isfinite(*gain); probe++) {
        solver_state state = initial_state(s->m, scaled_target(PROBE_LEFT / root));
        GT_TRY(fill_probe(s->m, probe, s->scratch.b, error));
        GT_TRY(solve_in_prepare(s, &state, error));
        *stop = state.stop;
        *gain = state.stop == STOP_CONVERGED
                    ? fmax(*gain, state.x_norm / state.scaled_b_norm * root / PROBE_LEAST)
                    : INFINITY;
    }
    return GT_OK;
}

gt_status bound_prepare(error_bound *bound, gt_error *error) {
    const preconditioner *m = bound->solver.m;
    bound->gain = 0;
    if (max_error_of(gt_plan_case(m->plan)) >= 1 || is_plainly_singular(m)) return GT_OK;
    bound->gain = gain_by_dominance(m);
    if (isfinite(bound->gain)) return GT_OK;

    solver_stop stop = STOP_BREAKDOWN;
    GT_TRY(gain_by_probe(&bound->solver, &bound->gain, &stop, error));
    if (isfinite(bound->gain)) return GT_OK;
    bool is_singular = false;
    GT_TRY(find_null_vector(&bound->solver, &is_singular, &(solver_stop){0}, error));
    if (!is_singular)
        return GT_FAIL(error, GT_FAILED,
                       "%s, on the random right-hand side that bounds the error of x. The matrix "
                       "may be singular, or too hard for this method; max_error=1 needs no bound",
                       stop_reason(stop));
    bound->gain = 0;
    return GT_OK;
}

solver_state bound_initial_state(const error_bound *bound, const gt_operand *operands) {
    const preconditioner *m = bound->solver.m;
    const gt_case *spec = gt_plan_case(m->plan);
    const double residual = RESIDUAL_SHARE * gt_case_real(spec, "tol"), most = max_error_of(spec);
    /* The bound is relative to the x that was found, and leaves out its rounding. */
    solver_state state = initial_state(
        m, (solver_targets){
               .residual = residual,
               .scaled = bound->gain == 0 ? RESIDUAL_SHARE * scaled_tolerance_of(spec) : INFINITY,
               .error = ERROR_SHARE * (most - gt_dtype_roundoff(m->a.dtype)) / (1 + most),
               .gain = bound->gain});
    state.drops_low_part = bound->gain == 0;
    if (has_guess(spec) && !is_direct(&bound->solver))
        state.guess = operands[SOLVE_GUESS].data[GT_VALUES];
    return state;
}

gt_status bound_run(const error_bound *bound, const gt_operand *operands, bool writes_info,
                    gt_error *error) {
    const gt_plan *plan = bound->solver.m->plan;
    solver_state state = bound_initial_state(bound, operands);
    GT_TRY(
        solve_within(&bound->solver, gt_plan_patience(plan), arrays_of(operands), &state, error));
    const int32_t info[INFO_SIZE] = {
        [INFO_STOP] = (int32_t)state.stop, [INFO_ITERATIONS] = state.iterations};
    return writes_info ? write_integers(plan, &operands[SOLVE_INFO], info, error) : GT_OK;
}

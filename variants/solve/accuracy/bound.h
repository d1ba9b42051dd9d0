/* How a solver knows the error of its x.
 *
 * A residual cannot tell: where A nearly maps some vector to zero, x can be wrong by any amount
 * along it, and no iteration on b need ever notice. So `prepare` finds the gain, a bound on how
 * much A's inverse magnifies a residual. A run then goes on until the gain times its residual is
 * within max_error. */
#pragma once

#include "variants/solve/accuracy/solver.h"

typedef struct error_bound {
    solver solver;
    double gain; /* as in solver_targets; 0 where x is judged by its residual alone */
} error_bound;

gt_status bound_create(const preconditioner *m, solve_function *solve, error_bound *out,
                       gt_error *error);

/* For a solver that is otherwise ready to run. It fails if it can neither bound the error nor show
 * that the matrix is singular. */
gt_status bound_prepare(error_bound *bound, gt_error *error);

/* The state before a run on these operands. */
solver_state bound_initial_state(const error_bound *bound, const gt_operand *operands);

/* A whole run, which waits. `writes_info` is for a solver whose kernels do not. */
gt_status bound_run(const error_bound *bound, const gt_operand *operands, bool writes_info,
                    gt_error *error);

/* The gain that diagonal dominance proves, or INFINITY. It costs nothing. */
double gain_by_dominance(const preconditioner *m);

/* Estimates the gain by solving for random right-hand sides, and leaves the last solution in the
 * scratch x. If one does not converge, *stop says why, and the gain is INFINITY. */
gt_status gain_by_probe(const solver *s, double *gain, solver_stop *stop, gt_error *error);

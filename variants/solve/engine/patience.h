/* Gives up on an iteration that cannot finish within the plan's patience.
 *
 * Most engines loop on the device, where the host cannot watch them. So the solve is tried with a
 * cap on its iterations, and then from the start with a higher one. Two such tries show how fast
 * the residual falls. What they show is also left for the candidates that follow in the race. */
#pragma once

#include "variants/solve/accuracy/solver.h"

/* The solver's own `solve`, but that it may give GT_HOPELESS. `limit_s` is as for
 * gt_plan_set_patience. */
gt_status solve_within(const solver *s, double limit_s, solve_arrays arrays, solver_state *state,
                       gt_error *error);

/* The same on the solver's scratch arrays, within the part of the plan's patience that is left for
 * a solve in `prepare`. */
gt_status solve_in_prepare(const solver *s, solver_state *state, gt_error *error);

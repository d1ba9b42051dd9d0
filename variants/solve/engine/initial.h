/* A solver's state before it starts. */
#ifndef VARIANTS_SOLVE_ENGINE_INITIAL_H
#define VARIANTS_SOLVE_ENGINE_INITIAL_H

#include "variants/solve/solve.h"

#include <float.h>

static inline solver_state initial_state(const gt_plan *plan, const gt_operand *a) {
    return (solver_state){.target = TOLERANCE_MARGIN * gt_case_real(gt_plan_case(plan), "tol"),
                          .largest_step = a->dtype == GT_F32 ? FLT_MAX : DBL_MAX,
                          .max_iterations = (int)gt_case_int(gt_plan_case(plan), "max_iterations"),
                          .rows = (int)a->shape[0],
                          .phase = PHASE_START};
}

#endif

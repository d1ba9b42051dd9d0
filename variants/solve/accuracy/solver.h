/* A prepared solver, as the code that bounds its error sees it, whichever engine runs it. */
#pragma once

#include "variants/solve/precondition/preconditioner.h"

/* Where the solver works, and in the matrix's dtype. */
typedef struct solve_arrays {
    void *b, *x;
    int32_t *info;
} solve_arrays;

static inline solve_arrays arrays_of(const gt_operand *operands) {
    return (solve_arrays){operands[SOLVE_B].data[GT_VALUES], operands[SOLVE_X].data[GT_VALUES],
                          operands[SOLVE_INFO].data[GT_VALUES]};
}

/* Solves from the initial state, waits, and leaves the final state in its place. */
typedef gt_status solve_function(gt_plan *plan, solve_arrays arrays, solver_state *state,
                                 gt_error *error);

typedef struct solver {
    const preconditioner *m; /* has the plan, the matrix and its facts */
    solve_function *solve;
    solve_arrays scratch;
} solver;

static inline bool is_direct(const solver *s) { return s->m->kind && s->m->kind->is_direct; }

/* The state before a solve that ends at `targets`. */
static inline solver_state initial_state(const preconditioner *m, solver_targets targets) {
    return (solver_state){.targets = targets,
                          .largest_step = m->a.dtype == GT_F32 ? FLT_MAX : DBL_MAX,
                          .max_iterations =
                              (int)gt_case_int(gt_plan_case(m->plan), "max_iterations"),
                          .rows = (int)m->a.shape[0],
                          .phase = PHASE_START};
}

/* Targets that ask only for this scaled residual. */
static inline solver_targets scaled_target(double scaled) {
    return (solver_targets){.residual = INFINITY, .scaled = scaled, .error = INFINITY};
}

/* Preconditioned conjugate gradients: one product and two reductions an iteration. The textbook has
 * a third phase, between updating p and multiplying by it. Here q = A p is itself updated. */
#pragma once

#include "kernels/krylov/phase.h"

enum { CG_SEARCH = PHASE_LOOP, CG_MOVE, CG_PHASES };

KERNEL_CONSTANT phase cg_phase(int index, bool preconditioned) {
    const vector_id z = preconditioned ? VEC_Z : VEC_R;
    phase p = empty_phase();
    if (index == CG_SEARCH) {
        phase_multiply(&p, z, BY_BETA, VEC_Q);
        phase_update(&p, BY_ONE, z, BY_BETA, VEC_P);
        phase_dot(&p, VEC_P, VEC_Q);
        return p;
    }
    if (index == CG_MOVE) {
        phase_update(&p, BY_STEP, VEC_P, BY_ONE, VEC_LOW);
        phase_update(&p, BY_BACK, VEC_Q, BY_ONE, VEC_R);
    }
    phase_precondition(&p, VEC_R, z);
    phase_dot(&p, VEC_R, z);
    if (preconditioned) phase_dot(&p, VEC_R, VEC_R);
    return p;
}

KERNEL_INLINE void cg_rule(solver_state *s, int index, bool preconditioned, const double *sums) {
    if (index == CG_SEARCH) {
        const double length = s->rho / sums[0];
        s->step_signs |= length > 0 ? 1 : 2;
        solver_take_step(s, length);
        return;
    }
    s->beta = index == CG_MOVE ? sums[0] / s->rho : 0;
    s->rho = sums[0];
    if (index != CG_MOVE) return;
    s->iterations++;
    /* CG lowers the error while its residual stands still, which can be for as long as there are
     * rows. */
    solver_end_iteration(s, sums[preconditioned], 4.0 * s->rows + 100);
}

/* BiCGSTAB, preconditioned on the right so that its residual is that of the system itself: two
 * products and four reductions an iteration. */
#pragma once

#include "kernels/krylov/phase.h"

enum {
    BICGSTAB_SEARCH = PHASE_LOOP,
    BICGSTAB_MOVE,
    BICGSTAB_SMOOTH,
    BICGSTAB_MOVE_AGAIN,
    BICGSTAB_TURN,
    BICGSTAB_PHASES
};

KERNEL_CONSTANT phase bicgstab_phase(int index, bool preconditioned) {
    const vector_id y = preconditioned ? VEC_Y : VEC_P, z = preconditioned ? VEC_Z : VEC_R;
    phase p = empty_phase();
    if (index == PHASE_BEGIN) {
        phase_update(&p, BY_ONE, VEC_R, BY_ZERO, VEC_SHADOW);
        phase_update(&p, BY_ONE, VEC_R, BY_ZERO, VEC_P);
        phase_precondition(&p, VEC_P, y);
        phase_dot(&p, VEC_R, VEC_R);
    } else if (index == BICGSTAB_SEARCH) {
        phase_multiply(&p, y, BY_ZERO, VEC_Q);
        phase_dot(&p, VEC_SHADOW, VEC_Q);
    } else if (index == BICGSTAB_MOVE) {
        phase_update(&p, BY_STEP, y, BY_ONE, VEC_LOW);
        phase_update(&p, BY_BACK, VEC_Q, BY_ONE, VEC_R);
        phase_precondition(&p, VEC_R, z);
        phase_dot(&p, VEC_R, VEC_R);
    } else if (index == BICGSTAB_SMOOTH) {
        phase_multiply(&p, z, BY_ZERO, VEC_T);
        phase_dot(&p, VEC_T, VEC_R);
        phase_dot(&p, VEC_T, VEC_T);
    } else if (index == BICGSTAB_MOVE_AGAIN) {
        phase_update(&p, BY_STEP, z, BY_ONE, VEC_LOW);
        phase_update(&p, BY_BACK, VEC_T, BY_ONE, VEC_R);
        phase_dot(&p, VEC_SHADOW, VEC_R);
        phase_dot(&p, VEC_R, VEC_R);
    } else {
        phase_update(&p, BY_BACK, VEC_Q, BY_ONE, VEC_P);
        phase_update(&p, BY_ONE, VEC_R, BY_BETA, VEC_P);
        phase_precondition(&p, VEC_P, y);
    }
    return p;
}

KERNEL_INLINE void bicgstab_rule(solver_state *s, int index, const double *sums) {
    if (index == PHASE_BEGIN) {
        s->rho = sums[0];
    } else if (index == BICGSTAB_SEARCH) {
        solver_take_step(s, s->alpha = s->rho / sums[0]);
    } else if (index == BICGSTAB_MOVE) {
        s->iterations++;
        /* If the half step has solved the system, the next would be 0 / 0. */
        if (sums[0] <= s->aim) solver_end_cycle(s, STOP_STAGNATED);
    } else if (index == BICGSTAB_SMOOTH) {
        solver_take_step(s, sums[0] / sums[1]);
    } else if (index == BICGSTAB_MOVE_AGAIN) {
        s->beta = sums[0] / s->rho * (s->alpha / -s->back);
        s->rho = sums[0];
        solver_end_iteration(s, sums[1], fmin(4.0 * s->rows + 100, 2000.0 + s->best_at));
        if (s->phase == PHASE_LOOP) s->phase = BICGSTAB_TURN;
    } else if (index == BICGSTAB_TURN) {
        s->phase = PHASE_LOOP;
    }
}

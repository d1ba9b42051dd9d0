/* The methods, with the phases that they share. */
#ifndef KERNELS_KRYLOV_METHOD_H
#define KERNELS_KRYLOV_METHOD_H

#include "kernels/krylov/bicgstab.h"
#include "kernels/krylov/cg.h"

/* In iterative refinement a cycle is x += M r. With a factorisation as M it is a direct solver that
 * tests its answer; with a solver in FP32, it is mixed precision. */
typedef enum solver_method { METHOD_CG, METHOD_BICGSTAB, METHOD_REFINEMENT } solver_method;

KERNEL_CONSTANT int method_phases(solver_method method) {
    return method == METHOD_CG         ? (int)CG_PHASES
           : method == METHOD_BICGSTAB ? (int)BICGSTAB_PHASES
                                       : PHASE_LOOP + 1;
}

KERNEL_CONSTANT phase method_phase(solver_method method, int index, bool preconditioned) {
    phase p = empty_phase();
    if (index == PHASE_START) {
        phase_update(&p, BY_ZERO, VEC_B, BY_ZERO, VEC_X);
        phase_norm(&p, VEC_B);
    } else if (index == PHASE_SCALE) {
        phase_update(&p, BY_UNIT, VEC_B, BY_ZERO, VEC_R);
        phase_norm(&p, VEC_R);
    } else if (index == PHASE_RESIDUAL) {
        phase_multiply(&p, VEC_X, BY_ZERO, VEC_R);
        phase_update(&p, BY_ONE, VEC_B, BY_MINUS_ONE, VEC_R);
        phase_update(&p, BY_ZERO, VEC_R, BY_UNIT, VEC_R);
        phase_norm(&p, VEC_R);
    } else if (method != METHOD_REFINEMENT) {
        return method == METHOD_CG ? cg_phase(index, preconditioned)
                                   : bicgstab_phase(index, preconditioned);
    } else if (index == PHASE_BEGIN) {
        phase_precondition(&p, VEC_R, VEC_Z);
    } else {
        phase_update(&p, BY_STEP, VEC_Z, BY_ONE, VEC_X);
    }
    return p;
}

/* Takes the sums of the phase just run, and chooses the next. */
KERNEL_INLINE void method_rule(solver_method method, solver_state *s, int index,
                               bool preconditioned, const double *sums) {
    s->phase = index + 1;
    if (index == PHASE_START) {
        solver_start(s, sums[0]);
        s->step = s->b_norm;
    } else if (index < PHASE_BEGIN) {
        solver_judge(s, sums[0]);
    } else if (method == METHOD_CG) {
        cg_rule(s, index, preconditioned, sums);
    } else if (method == METHOD_BICGSTAB) {
        bicgstab_rule(s, index, sums);
    } else if (index == PHASE_LOOP) {
        s->iterations++;
        solver_end_cycle(s, STOP_STAGNATED);
    }
}

/* As a set of 1 << id: the vectors that a method writes, and those of them that it multiplies by A.
 */
KERNEL_CONSTANT unsigned method_vectors(solver_method method, bool preconditioned,
                                        bool only_multiplied) {
    unsigned written = 0, multiplied = 0;
    for (int index = 0; index < method_phases(method); index++) {
        const phase p = method_phase(method, index, preconditioned);
        multiplied |= 1U << p.product.x;
        written |= 1U << p.product.y | 1U << p.preconditioned.y;
        for (int i = 0; i < p.update_count; i++) written |= 1U << p.updates[i].y;
    }
    return (only_multiplied ? multiplied : written) & ~(1U << NO_VECTOR);
}

#endif

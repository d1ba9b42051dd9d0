/* The methods, with the phases that they share. */
#pragma once

#include "kernels/krylov/bicgstab.h"
#include "kernels/krylov/cg.h"
#include "kernels/krylov/outer.h"

/* In iterative refinement a cycle is x += M r. With a factorisation as M it is a direct solver that
 * tests its answer; with a solver in FP32, it is mixed precision. */
typedef enum solver_method { METHOD_CG, METHOD_BICGSTAB, METHOD_REFINEMENT } solver_method;

KERNEL_CONSTANT int method_phases(solver_method method) {
    return method == METHOD_CG         ? (int)CG_PHASES
           : method == METHOD_BICGSTAB ? (int)BICGSTAB_PHASES
                                       : PHASE_LOOP + 1;
}

/* From PHASE_BEGIN on. The phases before it are in outer.h. */
KERNEL_CONSTANT phase method_phase(solver_method method, int index, bool preconditioned) {
    phase p = empty_phase();
    if (index < PHASE_BEGIN) return p;
    if (method != METHOD_REFINEMENT) {
        return method == METHOD_CG ? cg_phase(index, preconditioned)
                                   : bicgstab_phase(index, preconditioned);
    } else if (index == PHASE_BEGIN) {
        phase_precondition(&p, VEC_R, VEC_Z);
    } else {
        phase_update(&p, BY_STEP, VEC_Z, BY_ONE, VEC_LOW);
    }
    return p;
}

/* Takes the sums of the phase just run, and chooses the next. */
KERNEL_INLINE void method_rule(solver_method method, solver_state *s, int index,
                               bool preconditioned, const double *sums) {
    s->phase = index + 1;
    if (index == PHASE_START) {
        solver_start(s, norm_from(sums));
        s->step = s->b_norm;
    } else if (index == PHASE_SCALE) {
        solver_begin(s, norm_from(sums));
    } else if (index == PHASE_MERGE) {
        s->x_norm = norm_from(sums);
    } else if (index == PHASE_RESIDUAL) {
        solver_judge(s, sqrt(sums[0]), sqrt(sums[1]));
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
    unsigned multiplied = 1U << VEC_X | 1U << VEC_LOW, written = multiplied | 1U << VEC_R;
    for (int index = PHASE_BEGIN; index < method_phases(method); index++) {
        const phase p = method_phase(method, index, preconditioned);
        multiplied |= 1U << p.product.x;
        written |= 1U << p.product.y | 1U << p.preconditioned.y;
        for (int i = 0; i < p.update_count; i++) written |= 1U << p.updates[i].y;
    }
    return (only_multiplied ? multiplied : written) & ~(1U << NO_VECTOR);
}

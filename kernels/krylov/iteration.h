/* The state of a solve, and the rules for ending it that every method shares, on the host and on
 * the device.
 *
 * A recurrence's residual drifts from the true one. So a solver iterates in cycles: each starts
 * from the true residual, and only a true residual ends the solve. */
#ifndef KERNELS_KRYLOV_ITERATION_H
#define KERNELS_KRYLOV_ITERATION_H

#include "kernels/launch.h"

#include <math.h>

/* A solver reports two integers: why it stopped, and after how many iterations. */
enum { INFO_STOP = 0, INFO_ITERATIONS = 1, INFO_SIZE = 2 };

typedef enum solver_stop {
    STOP_CONVERGED = 0,
    STOP_LIMIT = 1,     /* max_iterations */
    STOP_BREAKDOWN = 2, /* a division by zero, or an overflow */
    STOP_STAGNATED = 3, /* the residual has stopped falling */
    STOP_DIVERGED = 4   /* it has grown out of all proportion */
} solver_stop;

/* The share of the tolerance aimed for, which leaves room for rounding in the solver's own
 * residual. */
#define TOLERANCE_MARGIN 0.99
/* Cycles after the first aim this much lower, because drift has been seen. */
#define RESTART_AIM 0.5
/* A residual that keeps more than this share has not fallen. A cycle like that is the last. */
#define LEAST_PROGRESS 0.9
/* One that has grown by this factor has taken every digit of x with it. */
#define DIVERGENCE 1e14

/* A method's own phases are numbered from PHASE_BEGIN, and those from PHASE_LOOP on repeat. */
enum { PHASE_DONE = -1, PHASE_START, PHASE_SCALE, PHASE_RESIDUAL, PHASE_BEGIN, PHASE_LOOP };

/* The vectors other than b and x are divided by the norm of b, which keeps their products within a
 * float's range, and makes every test relative. */
typedef struct solver_state {
    double target, largest_step;
    int max_iterations, rows;
    bool single_cycle; /* for an inner solve, whose caller takes the true residual */

    double b_norm, unit;
    double step, back, beta; /* x moves by step times a direction, and r by back times its image */
    double rho, alpha;
    double before;    /* the true residual that began this cycle */
    double aim, best; /* squared, like the recurrence's residual */
    int iterations, best_at;
    int phase; /* the next */
    solver_stop stop;
} solver_state;

KERNEL_INLINE void solver_finish(solver_state *s, solver_stop stop) {
    s->stop = stop;
    s->phase = PHASE_DONE;
}

/* Reaching the aim is reported as STOP_STAGNATED: only the true residual can say converged. */
KERNEL_INLINE void solver_end_cycle(solver_state *s, solver_stop stop) {
    s->stop = stop;
    s->phase = s->single_cycle ? PHASE_DONE : PHASE_RESIDUAL;
}

KERNEL_INLINE void solver_start(solver_state *s, double b_norm) {
    s->b_norm = b_norm;
    s->unit = 1 / b_norm;
    s->before = INFINITY;
    s->iterations = 0;
    s->stop = STOP_BREAKDOWN;
    s->phase = PHASE_SCALE;
    if (b_norm == 0 || !isfinite(b_norm))
        solver_finish(s, b_norm == 0 ? STOP_CONVERGED : STOP_BREAKDOWN);
}

KERNEL_INLINE void solver_judge(solver_state *s, double true_residual) {
    if (true_residual <= s->target) {
        solver_finish(s, STOP_CONVERGED);
    } else if (s->iterations >= s->max_iterations) {
        solver_finish(s, STOP_LIMIT);
    } else if (!(true_residual < LEAST_PROGRESS * s->before)) {
        solver_finish(s, isfinite(true_residual) || s->stop == STOP_DIVERGED ? s->stop
                                                                             : STOP_BREAKDOWN);
    } else {
        const double aim = s->iterations == 0 ? s->target : RESTART_AIM * s->target;
        s->before = true_residual;
        s->aim = aim * aim;
        s->best = true_residual * true_residual;
        s->best_at = s->iterations;
        s->phase = PHASE_BEGIN;
    }
}

/* Sets the factors for a step of that length. One of zero, or too long to hold, is a breakdown. */
KERNEL_INLINE void solver_take_step(solver_state *s, double length) {
    s->step = length * s->b_norm;
    s->back = -length;
    if (length == 0 || !(fmax(fabs(length), fabs(s->step)) <= s->largest_step))
        solver_end_cycle(s, STOP_BREAKDOWN);
}

/* Ends an iteration, given the recurrence's squared residual. A method has stagnated when that has
 * not fallen for `patience` iterations. */
KERNEL_INLINE void solver_end_iteration(solver_state *s, double squares, double patience) {
    if (squares < LEAST_PROGRESS * LEAST_PROGRESS * s->best) {
        s->best = squares;
        s->best_at = s->iterations;
    }
    s->phase = PHASE_LOOP;
    if (squares <= s->aim || s->iterations - s->best_at > patience)
        solver_end_cycle(s, STOP_STAGNATED);
    else if (squares > DIVERGENCE * DIVERGENCE * s->best)
        solver_end_cycle(s, STOP_DIVERGED);
    else if (s->iterations >= s->max_iterations)
        solver_end_cycle(s, STOP_LIMIT);
}

#endif

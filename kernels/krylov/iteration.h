/* The state of a solve, and the rules for ending it that every method shares, on the host and on
 * the device.
 *
 * A recurrence's residual drifts from the true one. So a solver iterates in cycles: each starts
 * from the true residual, and only a true residual ends the solve.
 *
 * Rounding x to its type leaves a residual that says little about its error. So the solution is
 * held as x plus a low part. A cycle adds to the low part, x then takes what it can hold, and the
 * true residual is that of their sum. */
#pragma once

#include "kernels/launch.h"

#include <math.h>
#include <stddef.h>

/* A solver reports two integers: why it stopped, and after how many iterations. */
enum { INFO_STOP = 0, INFO_ITERATIONS = 1, INFO_SIZE = 2 };

typedef enum solver_stop {
    STOP_CONVERGED = 0,
    STOP_LIMIT = 1,     /* max_iterations */
    STOP_BREAKDOWN = 2, /* a division by zero, or an overflow */
    STOP_STAGNATED = 3, /* the residual has stopped falling */
    STOP_DIVERGED = 4   /* it has grown out of all proportion */
} solver_stop;

/* Cycles after the first aim this much lower, because drift has been seen. */
#define RESTART_AIM 0.5
/* A residual that keeps more than this share has not fallen. A cycle like that is the last. */
#define LEAST_PROGRESS 0.9
/* One that has grown by this factor has taken every digit of x with it. */
#define DIVERGENCE 1e14

/* No cycle is asked to cut its residual by more than this. */
#define DEEPEST_CUT 1e-16

/* A method's own phases are numbered from PHASE_BEGIN, and those from PHASE_LOOP on repeat. */
enum {
    PHASE_DONE = -1,
    PHASE_START,    /* clears x, and takes the norm of b */
    PHASE_SCALE,    /* sets r, and x to any guess; and takes the scaled norm of b */
    PHASE_MERGE,    /* moves the low part into x, and takes the norm of x */
    PHASE_RESIDUAL, /* sets r to the true residual, and takes its plain and scaled norms */
    PHASE_BEGIN,
    PHASE_LOOP
};

/* What ends a solve. A scaled norm divides each row by the sum of its magnitudes in A, so that
 * multiplying a row of the system by a constant does not change it. INFINITY asks for nothing. */
typedef struct solver_targets {
    double residual; /* |r| / |b| */
    double scaled;   /* the same in the scaled norm */
    double error;    /* of x, relative to its norm, as `gain` bounds it */
    double gain;     /* the error is at most this times the scaled norm of r */
} solver_targets;

/* The vectors other than b, x and its low part are divided by the norm of b, which keeps their
 * products within a float's range, and makes every test relative. */
typedef struct solver_state {
    solver_targets targets;
    double largest_step;
    int max_iterations, rows;
    bool single_cycle;   /* for an inner solve, whose caller takes the true residual */
    bool drops_low_part; /* so that the residual is that of x alone */
    const void *guess;   /* like x; NULL for none, and once its residual is known */

    double b_norm, unit, scaled_b_norm, x_norm;
    double step, back, beta; /* x moves by step times a direction, and r by back times its image */
    double rho, alpha;
    double before;              /* the true residual that began this cycle */
    double least, least_scaled; /* of all true residuals so far */
    double aim, best;           /* squared, like the recurrence's residual */
    int iterations, best_at;
    unsigned step_signs; /* CG's: 1 once a step has been positive, plus 2 once one has not */
    int phase;           /* the next */
    solver_stop stop;
} solver_state;

KERNEL_INLINE void solver_finish(solver_state *s, solver_stop stop) {
    s->stop = stop;
    s->phase = PHASE_DONE;
}

/* Reaching the aim is reported as STOP_STAGNATED: only the true residual can say converged. */
KERNEL_INLINE void solver_end_cycle(solver_state *s, solver_stop stop) {
    s->stop = stop;
    s->phase = s->single_cycle ? PHASE_DONE : PHASE_MERGE;
}

KERNEL_INLINE void solver_start(solver_state *s, double b_norm) {
    s->b_norm = b_norm;
    s->unit = 1 / b_norm;
    s->least = s->least_scaled = INFINITY;
    s->x_norm = 0;
    s->iterations = 0;
    s->stop = STOP_BREAKDOWN;
    s->phase = PHASE_SCALE;
    if (b_norm == 0 || !isfinite(b_norm))
        solver_finish(s, b_norm == 0 ? STOP_CONVERGED : STOP_BREAKDOWN);
}

KERNEL_INLINE void solver_begin_cycle(solver_state *s, double true_residual, double aim) {
    s->before = true_residual;
    s->aim = aim * aim;
    s->best = true_residual * true_residual;
    s->best_at = s->iterations;
    s->phase = PHASE_BEGIN;
}

KERNEL_INLINE void solver_begin(solver_state *s, double scaled_b_norm) {
    s->scaled_b_norm = scaled_b_norm;
    solver_begin_cycle(s, 1, fmin(s->targets.residual, s->targets.scaled));
    if (s->guess) s->phase = PHASE_MERGE;
}

/* By what factor the true residual is still too large, for the target that it misses most. */
KERNEL_INLINE double solver_excess(const solver_state *s, double residual, double scaled) {
    const solver_targets *t = &s->targets;
    const double error = t->gain == 0 ? 0 : t->gain * scaled * (s->scaled_b_norm / s->x_norm);
    if (isnan(residual + scaled + error + s->x_norm)) return INFINITY;
    return fmax(fmax(residual / t->residual, scaled / t->scaled), error / t->error);
}

/* Takes the true residual, in both norms, each relative to that of b. */
KERNEL_INLINE void solver_judge(solver_state *s, double residual, double scaled) {
    const double excess = solver_excess(s, residual, scaled);
    if (s->guess) {
        s->guess = NULL;
        s->stop = STOP_STAGNATED;
        s->phase = PHASE_START; /* A guess that is no better than zero is dropped. */
        if (!(residual < LEAST_PROGRESS && scaled < LEAST_PROGRESS && isfinite(s->x_norm))) return;
    }
    /* An ill-conditioned system's first x can be nearly right, with a residual larger than b. So a
     * first cycle that reached its aim has nothing to beat. */
    if (isinf(s->least) && s->stop != STOP_STAGNATED) s->least = s->least_scaled = 1;
    const bool has_fallen =
        residual < LEAST_PROGRESS * s->least || scaled < LEAST_PROGRESS * s->least_scaled;
    s->least = fmin(s->least, residual);
    s->least_scaled = fmin(s->least_scaled, scaled);
    if (excess <= 1 && isfinite(residual + scaled))
        solver_finish(s, STOP_CONVERGED);
    else if (s->iterations >= s->max_iterations)
        solver_finish(s, STOP_LIMIT);
    else if (!has_fallen)
        solver_finish(s, isfinite(residual) || s->stop == STOP_DIVERGED ? s->stop : STOP_BREAKDOWN);
    else
        solver_begin_cycle(s, residual, residual * fmax(RESTART_AIM / excess, DEEPEST_CUT));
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

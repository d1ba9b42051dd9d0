/* The rules that iterative solvers share, on the host and on the device. */
#ifndef KERNELS_SPARSE_ITERATION_H
#define KERNELS_SPARSE_ITERATION_H

/* A solver reports two integers: why it stopped, and after how many iterations. */
enum { INFO_STOP = 0, INFO_ITERATIONS = 1, INFO_SIZE = 2 };

typedef enum solver_stop {
    STOP_CONVERGED = 0,
    STOP_LIMIT = 1,     /* max_iterations */
    STOP_BREAKDOWN = 2, /* a division by zero, or an overflow */
    STOP_STAGNATED = 3  /* the recurrence says converged, and the true residual will not follow */
} solver_stop;

/* A recurrence's residual drifts from the true one. So a solver iterates in cycles: each starts
 * from the true residual, and only a true residual ends the solve. */

/* The share of the tolerance aimed for, which leaves room for rounding in the solver's own
 * residual. */
#define TOLERANCE_MARGIN 0.99
/* Cycles after the first aim this much lower, because drift has been seen. */
#define RESTART_AIM 0.5
/* A cycle that leaves more than this share of the residual is the last. */
#define LEAST_PROGRESS 0.9

/* Mirror entries that differ by at most this many round-offs count as equal: assembly leaves such
 * noise. */
#define SYMMETRY_ROUNDOFFS 16

#endif

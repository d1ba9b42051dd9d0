/* Factorisations are kin if they do the same work, as those that differ only in how the factors are
 * stored do. Most cannot stop half way, so a race times one, and the others go by its time. */
#pragma once

#include "variants/solve/precondition/preconditioner.h"

/* The finding of the least time that a general sparse LU of a symmetric matrix takes. */
#define KIN_OF_SUPERLU "superlu"

/* 1 once our Cholesky, which works in FP64, has met a pivot that is not positive. */
#define NOT_DEFINITE_FINDING "is not definite"

/* One `prepare`, with the names of the findings that it reads and writes. */
typedef struct kin {
    const preconditioner *m;
    char analysis[GT_METRIC_NAME_SIZE], whole[GT_METRIC_NAME_SIZE];
    double began;
} kin;

/* How long a `prepare` may take and still catch the leader; INFINITY outside a race. */
double time_to_factor(const preconditioner *m);

/* GT_HOPELESS if a `prepare` that takes at least this long has lost. NaN has not. */
gt_status must_have_time_to_factor(const preconditioner *m, double seconds, gt_error *error);

/* For a solver with the parameters `form` and `ordering`. It ends a candidate whose kin have lost,
 * or have found that the matrix is not definite. */
gt_status kin_begin(const preconditioner *m, const char *solver_name, kin *out, gt_error *error);

/* Gives the seconds since kin_begin, and keeps the least under `finding`. */
double kin_note_time(const kin *own, const char *finding);

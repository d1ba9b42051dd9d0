/* Measures the error of any x, for the check.
 *
 * The error is the solution of A d = b - A x. The CPU's solvers find that d, and are not taken at
 * their word: what is left of the residual, times the gain of bound.h, says how far off it can be.
 */
#pragma once

#include <gputune/op.h>

/* It takes about this many vectors of doubles, besides a copy of the matrix and any factors. */
enum { METER_VECTORS = 16 };

typedef struct error_meter error_meter;

typedef struct error_reading {
    double residual;        /* |b - A x| / |b| */
    double scaled_residual; /* the same, with each row divided by its size */
    double rounding;        /* the most that rounding x to its type adds to the residual */
    double error;           /* relative; NaN if the meter cannot tell */
    bool is_bound;          /* the error is only known to be no larger, and is within max_error */
} error_reading;

/* `a` is on the host, and must outlive the meter, which needs closing even after a failure.
 * GT_INVALID says that no x can be judged to the case's max_error. */
gt_status meter_open(const gt_case *spec, const gt_operand *a, error_meter **out, gt_error *error);
void meter_close(error_meter *meter);

bool meter_found_singular(const error_meter *meter);

/* The residual costs one product with A. The error, which costs a solve, is NaN unless wanted. */
gt_status meter_read(error_meter *meter, const gt_operand *b, const gt_operand *x, bool wants_error,
                     error_reading *out, gt_error *error);

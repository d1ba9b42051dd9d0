/* A run of scaling and squaring that gives a result only if it meets the tolerance. A small norm
 * settles that beforehand. Otherwise the result is computed again, and the two are compared. */
#pragma once

#include "variants/expm/dense/algebra.h"

/* The algebra needs this many matrices after the method's own, to hold the first result. */
enum { VERIFYING_MATRICES = 1 };

/* Approximates the exponential of m[1], scaled, whose largest sum in a row is `norm`. The
 * approximant and its spare must not be among m[1] to m[3]. */
typedef gt_status dense_method(algebra *al, double norm, approximant *x, gt_error *error);

gt_status verified_run(algebra *al, dense_method *method, const gt_operand *operands,
                       gt_error *error);

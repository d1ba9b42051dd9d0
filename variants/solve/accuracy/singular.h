/* Shows that a matrix is singular, to within the rounding of its entries. Its x then has no error
 * to bound, and is judged by its residual. */
#pragma once

#include "variants/solve/accuracy/solver.h"

/* A row is empty, or every row sums to zero, as with a Laplacian that has no fixed boundary. */
bool is_plainly_singular(const preconditioner *m);

/* Looks for a vector that A maps to zero, by using the solver to take the rest out of a random one.
 *
 * A matrix whose singular values merely run down past the round-off, as Hilbert's do, is not called
 * singular: it is ill-conditioned, and its x is wrong. Only a Krylov method with no preconditioner
 * or Jacobi's can tell the two apart, so no other solver finds anything. *stop is how its last
 * solve ended. */
gt_status find_null_vector(const solver *from, bool *found, solver_stop *stop, gt_error *error);

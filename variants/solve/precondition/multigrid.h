/* Smoothed aggregation multigrid, set up and applied on the device. It suits matrices of diffusion,
 * whose rows nearly sum to zero. */
#ifndef VARIANTS_SOLVE_PRECONDITION_MULTIGRID_H
#define VARIANTS_SOLVE_PRECONDITION_MULTIGRID_H

#include "variants/solve/precondition/preconditioner.h"

extern const preconditioner_kind multigrid_kind;

#endif

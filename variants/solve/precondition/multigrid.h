/* Smoothed aggregation multigrid, set up and applied on the device. It suits matrices of diffusion,
 * whose rows nearly sum to zero. */
#pragma once

#include "variants/solve/precondition/preconditioner.h"

extern const preconditioner_kind multigrid_kind;

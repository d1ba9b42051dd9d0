/* A sparse approximate inverse. It is applied by products alone, with no triangular solve. */
#ifndef VARIANTS_SOLVE_PRECONDITION_APPROXIMATE_INVERSE_H
#define VARIANTS_SOLVE_PRECONDITION_APPROXIMATE_INVERSE_H

#include "variants/solve/precondition/preconditioner.h"

extern const preconditioner_kind approximate_inverse_kind;

#endif

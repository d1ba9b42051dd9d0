/* IC(0) for CG and ILU(0) for the others, on cuSPARSE. */
#ifndef VARIANTS_SOLVE_PRECONDITION_INCOMPLETE_H
#define VARIANTS_SOLVE_PRECONDITION_INCOMPLETE_H

#include "variants/solve/precondition/preconditioner.h"

extern const preconditioner_kind incomplete_kind;

#endif

/* IC(0) for CG and ILU(0) for the others, on cuSPARSE. */
#pragma once

#include "variants/solve/precondition/preconditioner.h"

extern const preconditioner_kind incomplete_kind;

/* A sparse approximate inverse. It is applied by products alone, with no triangular solve. */
#pragma once

#include "variants/solve/precondition/preconditioner.h"

extern const preconditioner_kind approximate_inverse_kind;

#ifndef VARIANTS_SOLVE_KRYLOV_CG_H
#define VARIANTS_SOLVE_KRYLOV_CG_H

#include "variants/solve/krylov/krylov.h"

extern const krylov_method cg_method;

#endif

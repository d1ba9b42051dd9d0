#ifndef VARIANTS_SOLVE_KRYLOV_BICGSTAB_H
#define VARIANTS_SOLVE_KRYLOV_BICGSTAB_H

#include "variants/solve/krylov/krylov.h"

extern const krylov_method bicgstab_method;

#endif

/* Vector arithmetic on the CPU, with OpenMP. */
#ifndef VARIANTS_SOLVE_KRYLOV_CPU_SPACE_H
#define VARIANTS_SOLVE_KRYLOV_CPU_SPACE_H

#include "variants/solve/krylov/krylov.h"

#define CPU_SPACE_PARAMS                                                                           \
    PARAMS(PRECOND_PARAM, {"threads", "a small system is faster on one", NAMES("all", "one")})

extern const krylov_space cpu_space;

#endif

/* solve: A x = b for a sparse real A in CSR. `info` is laid out in kernels/krylov/iteration.h. */
#ifndef VARIANTS_SOLVE_SOLVE_H
#define VARIANTS_SOLVE_SOLVE_H

#include "kernels/krylov/iteration.h"
#include "variants/common/variant.h"

enum { SOLVE_A, SOLVE_B, SOLVE_X, SOLVE_INFO };

#endif

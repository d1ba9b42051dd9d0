/* Vector arithmetic on cuSPARSE and cuBLAS. */
#ifndef VARIANTS_SOLVE_KRYLOV_VENDOR_SPACE_H
#define VARIANTS_SOLVE_KRYLOV_VENDOR_SPACE_H

#include "variants/solve/krylov/krylov.h"

#define VENDOR_SPACE_PARAMS                                                                        \
    PARAMS(PRECOND_PARAM, {"spmv", "cuSPARSE's CSR algorithm", NAMES("alg1", "alg2")})

extern const krylov_space vendor_space;

#endif

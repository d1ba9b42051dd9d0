/* The three diagonals of a matrix on the device. */
#ifndef VARIANTS_SOLVE_DIRECT_BANDS_H
#define VARIANTS_SOLVE_DIRECT_BANDS_H

#include "kernels/tridiagonal/bands.h"
#include "variants/solve/precondition/preconditioner.h"

typedef struct tridiagonal {
    bands bands;
    int32_t *strays;
    void *workspace; /* the solver's own */
} tridiagonal;

/* The preconditioner's state starts with a tridiagonal. `prepare` declines any other matrix. */
gt_status tridiagonal_create(preconditioner *m, gt_error *error);
gt_status tridiagonal_prepare(preconditioner *m, gt_error *error);

#endif

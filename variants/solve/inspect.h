/* What a solver does with the matrix in `prepare`: it declines one that it cannot use, and inverts
 * the diagonal if its preconditioner is Jacobi. */
#ifndef VARIANTS_SOLVE_INSPECT_H
#define VARIANTS_SOLVE_INSPECT_H

#include "kernels/sparse/inspect.h"
#include "variants/solve/solve.h"

typedef struct inspection {
    bool needs_symmetry;
    void *inverse_diagonal; /* on the variant's side; NULL with no preconditioner */
    csr_faults *faults;     /* on the device */
} inspection;

gt_status inspection_create(gt_plan *plan, const gt_operand *a, bool needs_symmetry,
                            inspection *out, gt_error *error);
gt_status inspection_prepare(gt_plan *plan, const gt_operand *a, const inspection *asked,
                             gt_error *error);

#endif

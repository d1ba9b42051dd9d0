/* What the engines on our own kernels share: the matrix in its format, M, and the vectors. */
#ifndef VARIANTS_SOLVE_ENGINE_SYSTEM_H
#define VARIANTS_SOLVE_ENGINE_SYSTEM_H

#include "kernels/krylov/system.h"
#include "variants/common/rows.h"
#include "variants/solve/precondition/preconditioner.h"

typedef struct device_system {
    row_storage storage;
    preconditioner m;
    solver_system view;
} device_system;

/* For refinement, which multiplies by A only once or twice, the format is always CSR. */
gt_status system_create(gt_plan *plan, const gt_operand *a, solver_method method,
                        const preconditioner_kind *kind, device_system *out, gt_error *error);
gt_status system_prepare(device_system *system, const gt_operand *a, gt_error *error);

/* The view, with a run's operands in it. */
solver_system system_with(const device_system *system, const gt_operand *operands);

#endif

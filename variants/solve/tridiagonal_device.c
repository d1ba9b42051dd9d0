/* Our tridiagonal solver: three launches up to a quarter of a million rows. It does not pivot, so a
 * weak diagonal shows as a breakdown or a residual that will not fall. */
#include "kernels/tridiagonal/reduction.h"
#include "variants/solve/direct/bands.h"
#include "variants/solve/engine/queued.h"

static gt_status open_solver(preconditioner *m, gt_error *error) {
    tridiagonal *t = m->state;
    GT_TRY(tridiagonal_create(m, error));
    return gt_plan_alloc(m->plan, GT_DEVICE_MEMORY, reduction_bytes(t->bands.rows), &t->workspace,
                         error);
}

static gt_status solve(preconditioner *m, const void *b, void *x, cudaStream_t stream,
                       gt_error *error) {
    const tridiagonal *t = m->state;
    GT_TRY_CUDA(reduction_launch(t->bands, b, x, t->workspace, stream), error);
    return GT_OK;
}

static const preconditioner_kind solver = {.state_size = sizeof(tridiagonal),
                                           .create = open_solver,
                                           .prepare = tridiagonal_prepare,
                                           .apply = solve};

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return queued_create(plan, operands, METHOD_REFINEMENT, &solver, error);
}

const gt_variant solve_tridiagonal_device = {
    BUILT_IN_VARIANT,
    .name = "tridiagonal-device",
    .description = "our cyclic reduction, for a tridiagonal matrix",
    .kind = GT_CUSTOM,
    QUEUED_STEPS,
};

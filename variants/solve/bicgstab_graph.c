/* BiCGSTAB as a graph that tests for convergence on the device. */
#include "variants/solve/engine/queued.h"
#include "variants/solve/precondition/choice.h"

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return queued_create(plan, operands, METHOD_BICGSTAB, chosen_preconditioner(plan), error);
}

const gt_variant solve_bicgstab_graph = {
    BUILT_IN_VARIANT,
    .name = "bicgstab-graph",
    .description = "our BiCGSTAB, replayed as a CUDA graph",
    .kind = GT_CUSTOM,
    .params = PARAMS(GENERAL_PRECOND_PARAM, ROWS_PARAMS),
    .allows = rows_allows,
    QUEUED_STEPS,
};

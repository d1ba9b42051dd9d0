/* BiCGSTAB as a graph that tests for convergence on the device. */
#include "variants/solve/engine/queued.h"
#include "variants/solve/precondition/choice.h"

const gt_variant solve_bicgstab_graph = {
    BUILT_IN_VARIANT,
    .name = "bicgstab-graph",
    .description = "our BiCGSTAB, replayed as a CUDA graph",
    .kind = GT_CUSTOM,
    .params = PARAMS(GENERAL_PRECOND_PARAM, ROWS_PARAMS),
    .allows = rows_allows,
    QUEUED_SOLVER(METHOD_BICGSTAB, .choose = chosen_preconditioner),
};

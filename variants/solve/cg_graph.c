/* CG as a graph that tests for convergence on the device. With multigrid it wins on large systems.
 */
#include "variants/solve/engine/queued.h"
#include "variants/solve/precondition/choice.h"

const gt_variant solve_cg_graph = {
    BUILT_IN_VARIANT,
    .name = "cg-graph",
    .description = "our conjugate gradients, replayed as a CUDA graph",
    .kind = GT_CUSTOM,
    .params = PARAMS(SYMMETRIC_PRECOND_PARAM, ROWS_PARAMS),
    .allows = rows_allows,
    QUEUED_SOLVER(METHOD_CG, .choose = chosen_preconditioner),
};

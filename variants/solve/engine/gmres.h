/* Restarted GMRES, preconditioned on the right. Its residual never rises and it cannot break down
 * on a regular matrix, but an iteration costs more the longer the basis, and a short one can stall.
 */
#pragma once

#include "variants/solve/engine/hosted.h"

#define RESTART_PARAM                                                                              \
    { "restart", "iterations between restarts", NAMES("30", "100") }

typedef struct gmres {
    hosted hosted;
    int restart;
    void *basis;
    double *triangle; /* by columns, each of restart + 1 */
} gmres;

gt_status gmres_create(gt_plan *plan, const gt_operand *operands, const backend_ops *ops,
                       const preconditioner_kind *kind, gt_error *error);

#define GMRES_STEPS                                                                                \
    .flags = GT_BLOCKS_HOST, .state_size = sizeof(gmres), .create = create,                        \
    .prepare = hosted_prepare, .run = hosted_run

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

gt_step gmres_create;

#define GMRES_SOLVER(...)                                                                          \
    .flags = GT_BLOCKS_HOST, .state_size = sizeof(gmres), .create = gmres_create,                  \
    .prepare = hosted_prepare, .run = hosted_run, CONTEXT(recipe, METHOD_REFINEMENT, __VA_ARGS__)

/* The engine that is one kernel. With no launch and no round trip in its loop, it gains most on
 * small and middling systems. */
#pragma once

#include "kernels/krylov/resident.h"
#include "variants/solve/engine/system.h"

typedef struct resident {
    device_system system;
    resident_layout layout;
    void *partials;
} resident;

gt_step resident_create;

#define RESIDENT_SOLVER(method)                                                                    \
    .flags = GT_CAPTURABLE,                                                                        \
    .params = PARAMS(PLAIN_PRECOND_PARAM, ROWS_PARAMS,                                             \
                     {"scope", "the whole device, or one cluster with its quicker barrier",        \
                      NAMES("grid", "cluster")}),                                                  \
    .allows = rows_allows, .state_size = sizeof(resident), .create = resident_create,              \
    .prepare = one_kernel_prepare, .run = one_kernel_run, CONTEXT(solver_method, method)

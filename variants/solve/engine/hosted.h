/* The engine that the host drives: each part of a phase is a call on a backend. */
#pragma once

#include "kernels/krylov/launched.h"
#include "variants/common/backend/backend.h"
#include "variants/solve/accuracy/bound.h"

typedef struct hosted hosted;

struct hosted {
    solver_method method;
    backend backend;
    preconditioner m;
    error_bound bound;
    solver_state state;
    void *vectors[VECTOR_IDS];
    /* On the device, the phases before PHASE_BEGIN are our own kernels, which write to `sums`: no
     * library takes a residual in twice the precision. */
    launched_job outer;
    double *sums;
    /* Optional: a method that is no fixed list of phases runs a whole cycle in their place. */
    gt_status (*cycle)(hosted *h, gt_error *error);
};

/* The plan's state starts with a hosted. */
gt_step hosted_create, hosted_prepare, hosted_run;

/* y = M x, where there is a preconditioner. */
gt_status hosted_precondition(hosted *h, const void *x, void *y, gt_error *error);

#define HOSTED_SOLVER(...)                                                                         \
    .flags = GT_BLOCKS_HOST, .state_size = sizeof(hosted), .create = hosted_create,                \
    .prepare = hosted_prepare, .run = hosted_run, CONTEXT(recipe, __VA_ARGS__)

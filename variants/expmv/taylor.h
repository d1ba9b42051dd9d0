/* Al-Mohy and Higham's truncated Taylor steps, driven from the host. */
#pragma once

#include "variants/common/backend/backend.h"
#include "variants/expmv/verified.h"

typedef struct taylor {
    backend backend;
    verified_steps steps;
    void *terms;
} taylor;

gt_step taylor_create, taylor_prepare, taylor_run;

#define TAYLOR_STEPS(ops)                                                                          \
    .state_size = sizeof(taylor), .create = taylor_create, .prepare = taylor_prepare,              \
    .run = taylor_run, CONTEXT(const backend_ops *, &(ops))

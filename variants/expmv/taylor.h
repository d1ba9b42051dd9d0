/* Al-Mohy and Higham's truncated Taylor steps, driven from the host. */
#pragma once

#include "variants/common/backend/backend.h"
#include "variants/expmv/verified.h"

typedef struct taylor {
    backend backend;
    verified_steps steps;
    void *terms;
} taylor;

gt_status taylor_create(gt_plan *plan, const gt_operand *operands, const backend_ops *ops,
                        gt_error *error);
gt_step taylor_prepare, taylor_run;

#define TAYLOR_STEPS                                                                               \
    .state_size = sizeof(taylor), .create = create, .prepare = taylor_prepare, .run = taylor_run

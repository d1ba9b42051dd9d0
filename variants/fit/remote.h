/* Optimisers on the host, which send their questions to the device a round at a time. */
#pragma once

#include "kernels/fit/objective.h"
#include "variants/fit/fit.h"

typedef struct remote {
    fits fits;
    int64_t together;
    window *windows, *host_windows;
    search *searches;
    fit_question *questions;
    evaluation *answers;
    double *numbers;
    int32_t *integers;
} remote;

/* The plan's state is a remote. Up to `together` fits go in lockstep. */
gt_status remote_create(gt_plan *plan, const gt_operand *operands, int64_t together,
                        gt_error *error);
gt_step remote_run;

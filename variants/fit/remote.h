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

gt_step remote_create, remote_run;

/* Up to `together` fits go in lockstep. */
#define REMOTE_STEPS(together)                                                                     \
    .flags = GT_BLOCKS_HOST, .params = PARAMS(OPTIMISER_PARAMS), .allows = fit_allows,             \
    .state_size = sizeof(remote), .create = remote_create, .run = remote_run,                      \
    CONTEXT(int64_t, together)

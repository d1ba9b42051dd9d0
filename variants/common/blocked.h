/* The plan of a variant that is one of our blocked kernels, and the rescue that follows it. */
#pragma once

#include "kernels/dense/blocked/layout.h"
#include "variants/common/rescue.h"

typedef struct blocked_dense_plan {
    blocked_layout layout;
    void *workspace;
    device_rescue rescue;
} blocked_dense_plan;

extern const gt_param blocked_dense_params[];

gt_step blocked_dense_create, blocked_dense_run;

#define BLOCKED_VARIANT(kernel)                                                                    \
    .kind = GT_CUSTOM, .flags = GT_CAPTURABLE | GT_TAKES_SLICES | GT_WRITES_ONCE,                  \
    .params = blocked_dense_params, .state_size = sizeof(blocked_dense_plan),                      \
    .create = blocked_dense_create, .run = blocked_dense_run, .context = (void *)&(kernel)

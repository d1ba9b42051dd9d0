/* The plan of a variant whose kernel sizes itself from the case, and so has no parameters. */
#pragma once

#include "kernels/dense/gemm/launch.h"
#include "variants/common/variant.h"

typedef struct self_sizing {
    gemm_planner *plan;
    const char *refusal; /* why it declines a shape that it is not for */
} self_sizing;

gt_step self_sizing_create, self_sizing_run;

#define SELF_SIZING_VARIANT(...)                                                                   \
    .kind = GT_CUSTOM, .flags = GT_CAPTURABLE | GT_TAKES_SLICES,                                   \
    .state_size = sizeof(gemm_launch), .create = self_sizing_create, .run = self_sizing_run,       \
    CONTEXT(self_sizing, __VA_ARGS__)

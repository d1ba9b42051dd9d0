/* Runs a large batch from the host in slices, so that the copies overlap with the work. While the
 * variant works on one slice, the next comes in and the last goes out, each on a stream of its own.
 * Every slice has its own part of the mirrors, so nothing there is reused within a run. */
#pragma once

#include "harness/library/core/mirrors.h"

typedef struct pipeline {
    int64_t members, slice_members;
    int64_t slices; /* 0 where the batch is not worth cutting, and the rest is then unset */
    gt_stream uploads, downloads;
    struct CUevent_st *handover;
} pipeline;

/* For a variant with GT_TAKES_SLICES. `out` starts as zeros. */
gt_status pipeline_create(const mirrors *m, resources *owned, pipeline *out, gt_error *error);

/* Copies the operands in, calls `step` on each slice of `view`, and copies the outputs back. `step`
 * works on the plan's stream. However it ends, no copy is under way when it returns. */
gt_status pipeline_run(const pipeline *p, const mirrors *m, const gt_operand *operands,
                       const gt_operand *view, gt_plan *plan, gt_step *step, gt_error *error);

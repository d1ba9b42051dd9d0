/* CUDA graphs that a plan owns. */
#pragma once

#include "kernels/graph_loop.h"
#include "variants/common/variant.h"

typedef gt_status graph_work(void *context, gt_error *error);

/* Captures what `enqueue` puts on `stream`. */
gt_status graph_capture(gt_plan *plan, cudaStream_t stream, graph_work *enqueue, void *context,
                        cudaGraphExec_t *out, gt_error *error);

/* Declines, with both versions, where the toolkit or the driver has no graphs that loop. */
gt_status graph_loops_exist(gt_error *error);

/* graph_capture, for the body of a loop. That repeats until one of its kernels clears *condition,
 * which is set before `enqueue` is called. */
gt_status graph_capture_loop(gt_plan *plan, cudaStream_t stream, loop_condition *condition,
                             graph_work *enqueue, void *context, cudaGraphExec_t *out,
                             gt_error *error);

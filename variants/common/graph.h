/* CUDA graphs that a plan owns. */
#pragma once

#include "variants/common/variant.h"

#include <cuda_runtime_api.h>

typedef gt_status graph_work(void *context, gt_error *error);

/* Captures what `enqueue` puts on `stream`. */
gt_status graph_capture(gt_plan *plan, cudaStream_t stream, graph_work *enqueue, void *context,
                        cudaGraphExec_t *out, gt_error *error);

/* The same, as the body of a loop. That repeats until one of its kernels clears *condition, which
 * is set before `enqueue` is called. */
gt_status graph_capture_loop(gt_plan *plan, cudaStream_t stream,
                             cudaGraphConditionalHandle *condition, graph_work *enqueue,
                             void *context, cudaGraphExec_t *out, gt_error *error);

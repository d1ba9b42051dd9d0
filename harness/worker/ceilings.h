/* What the card can do at best: a large copy, and large products in FP32 and FP64. */
#ifndef HARNESS_WORKER_CEILINGS_H
#define HARNESS_WORKER_CEILINGS_H

#include "harness/worker/gpu.h"

#include <gputune/op.h>

/* Gives none without a GPU, or on one too full to hold the buffers. */
gt_status ceilings_measure(const gpu *card, gt_metrics *out, gt_error *error);

#endif

/* Measures the GPU's peak bandwidth and its peak FP32 and FP64 rates, for the report's roofline. */
#pragma once

#include "harness/worker/gpu.h"

#include <gputune/op.h>

/* Gives none without a GPU, or on one too full to hold the buffers. */
gt_status ceilings_measure(const gpu *card, gt_metrics *out, gt_error *error);

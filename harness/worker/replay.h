/* Times a run with none of the host's launch cost: it is captured in a CUDA graph, and replayed. */
#pragma once

#include "harness/worker/sampler.h"

/* For a worker with an embedder. Gives the median time; GT_DECLINED if it cannot be captured. */
gt_status replay_time(const sampler *s, double *seconds, gt_error *error);

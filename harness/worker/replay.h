/* Times a run with none of the host's launch cost: it is captured in a CUDA graph, and replayed. */
#pragma once

#include "harness/worker/sampler.h"

/* After timer_calibrate. Events around one kernel read about a microsecond more than it costs among
 * others, since nothing overlaps its start or its end. This adds that to the card's event_gap_s. */
gt_status replay_calibrate(gpu *card, gt_error *error);

/* For a worker with an embedder. Gives the median time; GT_DECLINED if it cannot be captured. */
gt_status replay_time(const sampler *s, double *seconds, gt_error *error);

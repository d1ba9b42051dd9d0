/* Times one piece of work, inside an NVTX range. */
#ifndef HARNESS_WORKER_TIMER_H
#define HARNESS_WORKER_TIMER_H

#include "harness/worker/gpu.h"
#include "harness/worker/protocol.h"

typedef struct timed_work {
    const char *name; /* of the range */
    bool on_cpu;      /* the host's clock is the measure, not events */
    gt_status (*run)(void *context, gt_error *error);
    void *context;
} timed_work;

/* Starts from an idle device, so launch gaps and host waits are inside the time. */
gt_status timer_measure(const gpu *card, const timed_work *work, timing *out, gt_error *error);

/* Sets card->idle_gap_s. */
gt_status timer_calibrate(gpu *card, gt_error *error);

#endif

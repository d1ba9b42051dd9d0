/* Times one piece of work, inside an NVTX range, as the longer of two times: the device's, between
 * events on the stream, and the host's, inside the call. That is what a call costs among others.
 *
 * From an idle device the events would also hold the time that the first launch takes to arrive,
 * which is several microseconds and wavers. So work that does not wait is queued behind a short,
 * fixed pause. Launches that the pause hides from the events are still in the host's time. */
#ifndef HARNESS_WORKER_TIMER_H
#define HARNESS_WORKER_TIMER_H

#include "harness/worker/gpu.h"
#include "harness/worker/protocol.h"

typedef enum work_kind {
    ON_CPU,
    WAITS, /* for the device, so it would be charged for the pause */
    QUEUED
} work_kind;

typedef struct timed_work {
    const char *name; /* of the range */
    work_kind kind;
    gt_status (*run)(void *context, gt_error *error);
    void *context;
} timed_work;

gt_status timer_measure(const gpu *card, const timed_work *work, timing *out, gt_error *error);

/* Sets the card's head_start_s, the length of the pause; event_gap_s, what two events read with
 * nothing between them; and idle_drain_s, what it takes to wait for an idle device. */
gt_status timer_calibrate(gpu *card, gt_error *error);

#endif

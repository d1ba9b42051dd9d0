/* Times one piece of work, inside an NVTX range, as the longer of two times: the device's, between
 * events on the stream, and the host's, inside the call. That is what a call costs among others.
 *
 * From an idle device the events would also hold the time that the launches take to arrive, which
 * wavers by microseconds. So short work that does not wait can be given a head start: it is queued
 * behind a pause of fixed length. What that hides from the events is still in the host's time,
 * unless the card `hides_launch`. */
#pragma once

#include "harness/worker/gpu.h"
#include "harness/worker/protocol.h"

typedef struct timed_work {
    const char *name; /* of the range */
    bool on_cpu;
    double head_start_s; /* 0 for none */
    gt_status (*run)(void *context, gt_error *error);
    void *context;
} timed_work;

gt_status timer_measure(const gpu *card, const timed_work *work, timing *out, gt_error *error);

/* A step that returns while the stream is held for this long does not wait for the device, and its
 * in_call_s is the time that it takes to queue. From that comes its head start, which may be 0. */
static const double PROBE_HOLD_S = 1e-3;
double timer_head_start(const gpu *card, double queueing_s);

/* Sets the card's head_start_s, which is enough for one launch; event_gap_s, what two events read
 * with nothing between them; and idle_drain_s, what it takes to wait for an idle device. */
gt_status timer_calibrate(gpu *card, gt_error *error);

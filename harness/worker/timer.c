#include "harness/worker/timer.h"

#include "harness/results/estimate.h"
#include "harness/util/clock.h"
#include "harness/worker/ranges.h"
#include "kernels/measure/pause.h"

#include <math.h>

enum { CALIBRATIONS = 101 };

/* The pause lasts for this many times the queueing of one launch between its events, up to a limit.
 */
static const double HEAD_STARTS = 2, LONGEST_HEAD_START_S = 40e-6;

/* How much slower a host can be from one moment to another. */
static const double SLOWER_HOST = 1.5;

/* The events' resolution. It keeps the time of no work at all above zero. */
static const double SHORTEST_S = 32e-9;

static gt_status finish(const gpu *card, double began, timing *out, gt_error *error) {
    const double ended = clock_now();
    GT_TRY(gpu_drain(card, error));
    out->host_s = clock_now() - began;
    out->escaped_s = began + out->host_s - ended - card->idle_drain_s;
    return GT_OK;
}

static gt_status by_events(const gpu *card, const timed_work *work, double *device_s, timing *out,
                           gt_error *error) {
    if (work->head_start_s > 0) GT_TRY_CUDA(pause_launch(work->head_start_s, card->stream), error);
    GT_TRY_CUDA(cudaEventRecord(card->start, card->stream), error);
    const double began = clock_now();
    GT_TRY(work->run(work->context, error));
    out->in_call_s = clock_now() - began;
    GT_TRY_CUDA(cudaEventRecord(card->stop, card->stream), error);
    ranges_open(LEVEL_STAGE, RANGE_WAIT);
    GT_TRY(gt_cuda_status(cudaEventSynchronize(card->stop), "on the device", error));
    GT_TRY(finish(card, began, out, error));
    float milliseconds = 0;
    GT_TRY_CUDA(cudaEventElapsedTime(&milliseconds, card->start, card->stop), error);
    *device_s = 1e-3 * milliseconds - card->event_gap_s;
    const bool has_head_start = work->head_start_s > 0,
               is_ignored = has_head_start && card->hides_launch,
               is_hidden = has_head_start && SLOWER_HOST * out->in_call_s < *device_s;
    out->timed_s = fmax(*device_s, is_ignored ? SHORTEST_S : out->in_call_s);
    out->exposed_s = is_ignored || is_hidden ? 0 : out->in_call_s;
    return GT_OK;
}

static gt_status by_clock(const gpu *card, const timed_work *work, timing *out, gt_error *error) {
    const double began = clock_now();
    GT_TRY(work->run(work->context, error));
    out->timed_s = out->in_call_s = out->exposed_s = clock_now() - began;
    ranges_open(LEVEL_STAGE, RANGE_WAIT);
    GT_TRY(finish(card, began, out, error));
    if (!card->embedder || !card->present) return GT_OK;
    /* An embedder's callable may take its operands from the host, and leave work on the GPU. */
    out->timed_s += fmax(0, out->escaped_s);
    out->escaped_s = 0;
    return GT_OK;
}

gt_status timer_measure(const gpu *card, const timed_work *work, timing *out, gt_error *error) {
    GT_TRY(gpu_drain(card, error));
    ranges_open(LEVEL_PHASE, work->name);
    const gt_status status = work->on_cpu ? by_clock(card, work, out, error)
                                          : by_events(card, work, &(double){0}, out, error);
    ranges_keep(LEVEL_PHASE);
    return status;
}

/* The limit is high, so that a step near it reads much the same on either side. */
double timer_head_start(const gpu *card, double queueing_s) {
    const double usual_s = card->head_start_s + 2 * queueing_s;
    return queueing_s >= PROBE_HOLD_S / 2 ? 0 : card->hides_launch ? 2 * usual_s : usual_s;
}

static gt_status nothing(void *context, gt_error *error) {
    (void)context, (void)error;
    return GT_OK;
}

static gt_status calibrate_head_start(gpu *card, gt_error *error) {
    double queueing[CALIBRATIONS];
    for (int i = 0; i < CALIBRATIONS; i++) {
        const double began = clock_now();
        GT_TRY_CUDA(cudaEventRecord(card->start, card->stream), error);
        GT_TRY_CUDA(pause_launch(0, card->stream), error);
        GT_TRY_CUDA(cudaEventRecord(card->stop, card->stream), error);
        queueing[i] = clock_now() - began;
        GT_TRY(gpu_drain(card, error));
    }
    card->head_start_s =
        fmin(HEAD_STARTS * estimate_of(queueing, CALIBRATIONS).median, LONGEST_HEAD_START_S);
    return GT_OK;
}

gt_status timer_calibrate(gpu *card, gt_error *error) {
    if (!card->present) return GT_OK;
    GT_TRY(calibrate_head_start(card, error));
    double gaps[CALIBRATIONS], drains[CALIBRATIONS];
    for (int i = 0; i < CALIBRATIONS; i++) {
        timing idle = {0};
        GT_TRY(by_events(card, &(timed_work){.head_start_s = card->head_start_s, .run = nothing},
                         &gaps[i], &idle, error));
        drains[i] = idle.escaped_s;
    }
    ranges_keep(0);
    card->event_gap_s = estimate_of(gaps, CALIBRATIONS).median;
    card->idle_drain_s = estimate_of(drains, CALIBRATIONS).median;
    return GT_OK;
}

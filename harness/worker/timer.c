#include "harness/worker/timer.h"

#include "harness/race/estimate.h"
#include "harness/util/clock.h"

#include <nvtx3/nvToolsExt.h>

static gt_status by_events(const gpu *card, const timed_work *work, timing *out, gt_error *error) {
    const double began = clock_now();
    GT_TRY_CUDA(cudaEventRecord(card->start, card->stream), error);
    GT_TRY(work->run(work->context, error));
    GT_TRY_CUDA(cudaEventRecord(card->stop, card->stream), error);
    GT_TRY(gpu_drain(card, error));
    out->host_s = clock_now() - began;
    float milliseconds = 0;
    GT_TRY_CUDA(cudaEventElapsedTime(&milliseconds, card->start, card->stop), error);
    out->timed_s = 1e-3 * milliseconds;
    out->escaped_s = out->host_s - out->timed_s - card->idle_gap_s;
    return GT_OK;
}

static gt_status by_clock(const gpu *card, const timed_work *work, timing *out, gt_error *error) {
    const double began = clock_now();
    GT_TRY(work->run(work->context, error));
    out->timed_s = clock_now() - began;
    GT_TRY(gpu_drain(card, error));
    out->host_s = clock_now() - began;
    out->escaped_s = out->host_s - out->timed_s - card->idle_gap_s;
    return GT_OK;
}

gt_status timer_measure(const gpu *card, const timed_work *work, timing *out, gt_error *error) {
    static nvtxDomainHandle_t domain; /* stays NULL, at no cost, unless a profiler is attached */
    if (!domain) domain = nvtxDomainCreateA("gputune");
    const nvtxEventAttributes_t range = {.version = NVTX_VERSION,
                                         .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                         .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                         .message.ascii = work->name};
    GT_TRY(gpu_drain(card, error));
    nvtxDomainRangePushEx(domain, &range);
    const gt_status status =
        work->on_cpu ? by_clock(card, work, out, error) : by_events(card, work, out, error);
    nvtxDomainRangePop(domain);
    return status;
}

static gt_status nothing(void *context, gt_error *error) {
    (void)context, (void)error;
    return GT_OK;
}

gt_status timer_calibrate(gpu *card, gt_error *error) {
    enum { TRIES = 31 };
    if (!card->present) return GT_OK;
    double gaps[TRIES];
    for (int i = 0; i < TRIES; i++) {
        timing idle = {0};
        GT_TRY(
            timer_measure(card, &(timed_work){.name = "calibrate", .run = nothing}, &idle, error));
        gaps[i] = idle.host_s - idle.timed_s;
    }
    card->idle_gap_s = estimate_of(gaps, TRIES).median;
    return GT_OK;
}

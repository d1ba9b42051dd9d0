#include "harness/worker/sampler.h"

#include "harness/library/core/candidate.h"
#include "harness/util/clock.h"
#include "harness/worker/host.h"
#include "harness/worker/power.h"
#include "harness/worker/ranges.h"
#include "harness/worker/timer.h"
#include "kernels/measure/pause.h"

#include <math.h>

enum { MOST_IN_A_BURST = 500, PROBES = 3 };

/* A run shorter than this is preceded by an untimed one, to wake its threads and fetch its code:
 * another candidate ran last. With cache=hot that run also brings back its data. */
static const double LEAD_IN_COLD_S = 0.002, LEAD_IN_HOT_S = 0.02;

/* Where only the device's time counts, a cold host does no harm, so fewer runs need one. */
static const double LEAD_IN_HIDDEN_S = 600e-6;

/* How long the stream is held to see whether a step gets ahead of it. */
static const double HOLD_S = 300e-6, BRIEF_HOLD_S = 100e-6;

/* In a crowded race, a checked run this long counts as a sample. */
static const double TIMED_CHECK_S = 300e-6;

/* In a crowded race, the GPU gets a whole warm-up this often. */
static const double STAYS_WARM_S = 0.25;

/* A longer prepare gets no head start, which would make no difference to it. */
static const double PROBED_PREPARE_S = 1e-3;

/* A run this long has its power watched, which costs nothing more. */
static const double WATCHED_S = 0.25;

/* Libraries keep small records of their own, so less than this is no leak. */
static const size_t LEAK_BYTES = 64 << 10;

static bool is_on_cpu(const sampler *s) {
    return variant_is_on_host(gt_plan_candidate(s->plan)->variant);
}

static bool is_cold(const sampler *s) { return gt_case_is(gt_plan_case(s->plan), "cache", "cold"); }

static gt_status prepare(void *context, gt_error *error) {
    const sampler *s = context;
    return gt_plan_prepare(s->plan, s->arena->operands, error);
}

static gt_status run(void *context, gt_error *error) {
    const sampler *s = context;
    return gt_plan_run(s->plan, s->arena->operands, error);
}

typedef gt_status step(void *context, gt_error *error);

static gt_status measure(sampler *s, step *work, const char *phase, double head_start_s,
                         timing *out, gt_error *error) {
    GT_TRY(timer_measure(s->card, &(timed_work){phase, is_on_cpu(s), head_start_s, work, s}, out,
                         error));
    *(work == prepare ? &s->last_prepare_s : &s->last_run_s) = out->host_s;
    if (work != prepare) s->fastest_run_s = fmin(s->fastest_run_s, out->host_s);
    return GT_OK;
}

/* Threads that spin after CPU work share cores with this one, and can make launches take half as
 * long again. */
static void quiet_threads(const sampler *s) {
    if (s->card->threads_may_spin && !is_on_cpu(s)) host_await_idle_threads();
    s->card->threads_may_spin = is_on_cpu(s);
}

static gt_status untimed_run(sampler *s, gt_error *error) {
    GT_TRY(arena_reset(s->arena, false, error));
    return measure(s, run, RANGE_WARM_UP, 0, &(timing){0}, error);
}

static void show_stage(const char *name, void *context) {
    (void)context;
    if (name)
        ranges_open(LEVEL_STAGE, name);
    else
        ranges_keep(LEVEL_STAGE);
}

gt_status sampler_open(sampler *out, const gt_candidate *candidate, gpu *card, arena *operands,
                       gt_error *error) {
    *out = (sampler){.card = card, .arena = operands, .fastest_run_s = INFINITY};
    /* An embedder's allocators keep what is freed, and its heap takes long to add up. */
    out->is_leak_free = card->embedder != NULL;
    gt_candidate_name(candidate, out->name);
    GT_TRY(gt_plan_create(operands->originals->problem.spec, candidate, operands->operands,
                          card->stream, &out->plan, error));
    if (ranges_are_watched()) gt_plan_watch_stages(out->plan, show_stage, NULL);
    return gt_plan_guard(out->plan, error);
}

gt_status sampler_prepare(sampler *s, double *seconds, gt_error *error) {
    timing taken = {0};
    GT_TRY(measure(s, prepare, RANGE_WARM_UP, 0, &taken, error));
    *seconds = taken.host_s;
    return GT_OK;
}

/* Hashes of the outputs. Work that keeps to the stream changes them only between the middle two. */
enum { POISONED, BEFORE_RUN, AFTER_RUN, DRAINED };

static gt_status run_between_hashes(void *context, gt_error *error) {
    sampler *s = context;
    const gpu *card = s->card;
    const double held_at = clock_now();
    GT_TRY_CUDA(pause_launch(HOLD_S, card->stream), error);
    GT_TRY(arena_queue_hash(s->arena, BEFORE_RUN, error));
    if (s->times_checks && is_cold(s)) GT_TRY(arena_flush(s->arena, false, error));
    GT_TRY_CUDA(cudaEventRecord(card->checked_start, card->stream), error);
    GT_TRY(run(context, error));
    GT_TRY_CUDA(cudaEventRecord(card->checked_stop, card->stream), error);
    s->was_queued_in_time = clock_now() - held_at < HOLD_S;
    return arena_queue_hash(s->arena, AFTER_RUN, error);
}

static void note_clocks(const sampler *s, sample *out) {
    out->pace_s = host_pace();
    nvml_refresh(&s->card->nvml);
    out->sm_mhz = s->card->nvml.sm_mhz;
    out->throttle_reasons = s->card->nvml.throttle_reasons;
}

/* A run that was queued whole behind the pause lacks only a sample's untimed run before it, which a
 * long one does not need. */
static gt_status read_checked_time(const sampler *s, sample *out, gt_error *error) {
    float milliseconds = 0;
    if (!s->times_checks || !s->was_queued_in_time) return GT_OK;
    GT_TRY_CUDA(cudaEventElapsedTime(&milliseconds, s->card->checked_start, s->card->checked_stop),
                error);
    const double seconds = 1e-3 * milliseconds - s->card->event_gap_s;
    if (seconds < TIMED_CHECK_S) return GT_OK;
    out->run = (timing){.timed_s = seconds, .host_s = s->last_run_s};
    note_clocks(s, out);
    return GT_OK;
}

static gt_status run_on_device_outputs(sampler *s, step_result *out, gt_error *error) {
    uint64_t hashes[HASH_SLOTS];
    GT_TRY(arena_queue_hash(s->arena, POISONED, error));
    GT_TRY(measure(s, run_between_hashes, RANGE_CHECK, 0, &(timing){0}, error));
    GT_TRY(arena_queue_hash(s->arena, DRAINED, error));
    GT_TRY(arena_read_hashes(s->arena, hashes, error));
    out->escaped = hashes[POISONED] != hashes[BEFORE_RUN] || hashes[AFTER_RUN] != hashes[DRAINED];
    s->output_hash = hashes[DRAINED];
    return read_checked_time(s, &out->timed, error);
}

gt_status sampler_run(sampler *s, bool is_crowded, step_result *out, gt_error *error) {
    /* Once it is warm, it has samples of its own. */
    s->times_checks = is_crowded && !s->is_warm && !gt_plan_blocks_host(s->plan) &&
                      !gt_plan_has_preparation(s->plan);
    GT_TRY(arena_reset(s->arena, true, error));
    power_meter meter;
    power_start(&meter, !is_on_cpu(s) && s->last_run_s > WATCHED_S ? &s->card->nvml : NULL);
    const gt_status status = s->arena->home == GT_DEVICE
                                 ? run_on_device_outputs(s, out, error)
                                 : measure(s, run, RANGE_CHECK, 0, &(timing){0}, error);
    out->watts = power_stop(&meter);
    out->seconds = s->last_run_s;
    return status;
}

static gt_status find_head_start(sampler *s, step *work, double *out, gt_error *error) {
    double queueing_s = INFINITY;
    for (int i = 0; i < PROBES; i++) {
        timing held = {0};
        GT_TRY(work == prepare ? gt_plan_unprepare(s->plan, error)
                               : arena_reset(s->arena, false, error));
        GT_TRY(measure(s, work, RANGE_WARM_UP, PROBE_HOLD_S, &held, error));
        queueing_s = fmin(queueing_s, held.in_call_s);
    }
    *out = timer_head_start(s->card, queueing_s);
    return GT_OK;
}

/* Whether one run behind a short pause shows that it queues at once. */
static gt_status probe_briefly(sampler *s, bool *queues, gt_error *error) {
    const double hold_s = s->card->embedder ? HOLD_S : BRIEF_HOLD_S; /* Python queues slowly */
    timing held = {0};
    GT_TRY(arena_reset(s->arena, false, error));
    GT_TRY(measure(s, run, RANGE_WARM_UP, hold_s, &held, error));
    s->run_head_start_s = timer_head_start(s->card, held.in_call_s);
    *queues = held.in_call_s < hold_s / 2;
    return GT_OK;
}

gt_status sampler_warm(sampler *s, bool is_crowded, gt_error *error) {
    if (s->is_warm || s->last_run_s > WARM_S) return GT_OK;
    s->is_warm = true;
    quiet_threads(s);
    if (!is_on_cpu(s) && !gt_plan_blocks_host(s->plan)) {
        bool queues = false;
        if (is_crowded && clock_now() < s->card->warmed_at + STAYS_WARM_S)
            GT_TRY(probe_briefly(s, &queues, error));
        if (queues) return GT_OK;
        GT_TRY(find_head_start(s, run, &s->run_head_start_s, error));
    }
    const double until = clock_now() + WARM_S;
    do GT_TRY(untimed_run(s, error));
    while (clock_now() < until);
    if (!is_on_cpu(s)) s->card->warmed_at = clock_now();
    return GT_OK;
}

/* Runs back to back, so that the harness's own pauses do not dilute the power. */
static gt_status burst(sampler *s, gt_error *error) {
    const int runs = (int)fmin(1 + WARM_S / s->last_run_s, MOST_IN_A_BURST);
    for (int i = 0; i < runs; i++) {
        GT_TRY(arena_reset(s->arena, false, error));
        GT_TRY(run(s, error));
    }
    return gpu_drain(s->card, error);
}

gt_status sampler_meter(sampler *s, double *watts, gt_error *error) {
    power_meter meter;
    gt_status status = GT_OK;
    power_start(&meter, &s->card->nvml);
    while (status == GT_OK && power_is_pending(&meter)) status = burst(s, error);
    *watts = power_stop(&meter);
    return status;
}

/* A CPU variant's threads sleep while the GPU's variants run, and on waking can share a core for
 * milliseconds. So it goes on until a run is near its best. */
static gt_status lead_in(sampler *s, gt_error *error) {
    static const double SETTLED = 1.5;
    const bool may_be_asleep = is_on_cpu(s) && s->card->present;
    const double cold_s = s->card->hides_launch ? LEAD_IN_HIDDEN_S : LEAD_IN_COLD_S;
    if (may_be_asleep ? s->fastest_run_s > LEAD_IN_HOT_S
                      : s->last_run_s > (is_cold(s) ? cold_s : LEAD_IN_HOT_S))
        return GT_OK;
    const double until = clock_now() + LEAD_IN_HOT_S;
    do GT_TRY(untimed_run(s, error));
    while (may_be_asleep && s->last_run_s > SETTLED * s->fastest_run_s && clock_now() < until);
    return GT_OK;
}

static gt_status time_led_in_steps(sampler *s, sample *out, gt_error *error) {
    const bool cold = is_cold(s);
    if (gt_plan_has_preparation(s->plan)) {
        GT_TRY(gt_plan_unprepare(s->plan, error));
        if (cold) GT_TRY(arena_flush(s->arena, is_on_cpu(s), error));
        GT_TRY(measure(s, prepare, RANGE_PREPARE, s->prepare_head_start_s, &out->prepare, error));
    }
    GT_TRY(arena_reset(s->arena, false, error));
    if (cold) GT_TRY(arena_flush(s->arena, is_on_cpu(s), error));
    return measure(s, run, RANGE_RUN, s->run_head_start_s, &out->run, error);
}

static gt_status time_steps(sampler *s, sample *out, gt_error *error) {
    GT_TRY(lead_in(s, error));
    return time_led_in_steps(s, out, error);
}

gt_status sampler_take_unseen(sampler *s, sample *out, gt_error *error) {
    sampler apart = *s; /* so that these times do not change how it is sampled later */
    quiet_threads(s);
    GT_TRY(lead_in(&apart, error));
    GT_TRY(arena_load(s->arena, UNSEEN, error));
    *out = (sample){0};
    if (time_led_in_steps(&apart, out, error) != GT_OK) out->run.timed_s = NAN;
    return gpu_drain(s->card, error);
}

gt_status sampler_capture(sampler *s, gt_error *error) {
    sampler from_idle = *s;
    from_idle.run_head_start_s = from_idle.prepare_head_start_s = 0;
    return time_steps(&from_idle, &(sample){0}, error);
}

static size_t leak(size_t before, size_t after) {
    return after >= before + LEAK_BYTES ? after - before : 0;
}

static gt_status time_steps_and_leaks(sampler *s, sample *out, gt_error *error) {
    size_t free_before = 0, free_after = 0;
    GT_TRY(gpu_free_bytes(s->card, &free_before, error));
    const size_t heap_before = host_heap_bytes();
    GT_TRY(time_steps(s, out, error));
    out->leaked_bytes[GT_HOST] = leak(heap_before, host_heap_bytes());
    GT_TRY(gpu_free_bytes(s->card, &free_after, error));
    out->leaked_bytes[GT_DEVICE] = leak(free_after, free_before);
    s->is_leak_free = !out->leaked_bytes[GT_HOST] && !out->leaked_bytes[GT_DEVICE];
    return GT_OK;
}

static bool wants_prepare_probed(const sampler *s) {
    return !s->is_prepare_probed && !is_on_cpu(s) && gt_plan_has_preparation(s->plan) &&
           s->last_prepare_s < PROBED_PREPARE_S;
}

gt_status sampler_take(sampler *s, sample *out, gt_error *error) {
    quiet_threads(s);
    /* A step whose first call was slow shows only now that it is short, and is then timed again,
     * warmed. */
    do {
        GT_TRY(sampler_warm(s, false, error));
        if (wants_prepare_probed(s)) {
            s->is_prepare_probed = true;
            GT_TRY(find_head_start(s, prepare, &s->prepare_head_start_s, error));
        }
        *out = (sample){0};
        GT_TRY(s->is_leak_free ? time_steps(s, out, error) : time_steps_and_leaks(s, out, error));
    } while ((!s->is_warm && s->last_run_s <= WARM_S) || wants_prepare_probed(s));
    note_clocks(s, out);
    return GT_OK;
}

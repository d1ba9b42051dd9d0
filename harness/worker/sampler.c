#include "harness/worker/sampler.h"

#include "harness/util/clock.h"
#include "harness/worker/power.h"
#include "harness/worker/timer.h"

#include <math.h>

enum { MOST_IN_A_BURST = 500 };

/* Warm-up is at least one run, and goes on for this long. */
static const double WARM_S = 0.01;

/* Runs this long have their power measured unasked. Low power is the mark of a naive loop, so those
 * get it sooner. */
static const double METERED_S = 0.25, METERED_NAIVE_S = 0.005;

/* A run shorter than this is preceded by an untimed one, to wake its threads and fetch its code:
 * another candidate ran last. With cache=hot that run also brings back its data. */
static const double LEAD_IN_COLD_S = 0.002, LEAD_IN_HOT_S = 0.02;

static gt_status prepare(void *context, gt_error *error) {
    const sampler *s = context;
    return gt_plan_prepare(s->plan, s->stage->operands, error);
}

static gt_status run(void *context, gt_error *error) {
    const sampler *s = context;
    return gt_plan_run(s->plan, s->stage->operands, error);
}

static gt_status measure(sampler *s, gt_status (*step)(void *, gt_error *), const char *phase,
                         bool cold, timing *out, gt_error *error) {
    char name[sizeof s->name + 16];
    snprintf(name, sizeof name, "%s %s", s->name, phase);
    const timed_work work = {name, gt_plan_candidate(s->plan)->variant->kind == GT_CPU, step, s};
    if (cold) GT_TRY(arena_flush(s->stage, work.on_cpu, error));
    GT_TRY(timer_measure(s->card, &work, out, error));
    if (step == run) s->last_run_s = out->host_s;
    return GT_OK;
}

static gt_status untimed_run(sampler *s, const char *phase, bool poison, gt_error *error) {
    timing ignored;
    GT_TRY(arena_reset(s->stage, poison, error));
    return measure(s, run, phase, false, &ignored, error);
}

gt_status sampler_open(sampler *out, const gt_candidate *candidate, gpu *card, const arena *stage,
                       gt_error *error) {
    *out = (sampler){.card = card, .stage = stage};
    gt_candidate_name(candidate, out->name);
    GT_TRY(gt_plan_create(stage->source->problem.spec, candidate, stage->operands, card->stream,
                          &out->plan, error));
    timing ignored;
    return measure(out, prepare, "warm-up", false, &ignored, error);
}

gt_status sampler_run(sampler *s, gt_error *error) { return untimed_run(s, "check", true, error); }

/* Runs back to back, so that the harness's own pauses do not dilute the power. */
static gt_status burst(sampler *s, gt_error *error) {
    const int runs = (int)fmin(1 + WARM_S / s->last_run_s, MOST_IN_A_BURST);
    for (int i = 0; i < runs; i++) {
        GT_TRY(arena_reset(s->stage, false, error));
        GT_TRY(run(s, error));
    }
    return gpu_drain(s->card, error);
}

static gt_status warm_with_meter(sampler *s, double *watts, gt_error *error) {
    power_meter meter;
    gt_status status = GT_OK;
    power_start(&meter, &s->card->nvml);
    do status = burst(s, error);
    while (status == GT_OK && power_is_pending(&meter));
    *watts = power_stop(&meter);
    return status;
}

gt_status sampler_warm(sampler *s, bool always, double *watts, gt_error *error) {
    const double until = clock_now() + WARM_S;
    const gt_kind kind = gt_plan_candidate(s->plan)->variant->kind;
    const bool has_meter = kind != GT_CPU && s->card->nvml.get_energy;
    power_meter first;
    /* A run that is long enough by itself costs nothing more. */
    power_start(&first, has_meter ? &s->card->nvml : NULL);
    gt_status status = untimed_run(s, "warm-up", false, error);
    *watts = power_stop(&first);
    while (status == GT_OK && clock_now() < until) status = untimed_run(s, "warm-up", false, error);
    const bool wanted = always || s->last_run_s > (kind == GT_NAIVE ? METERED_NAIVE_S : METERED_S);
    return status == GT_OK && has_meter && wanted && isnan(*watts)
               ? warm_with_meter(s, watts, error)
               : status;
}

gt_status sampler_take(sampler *s, sample *out, gt_error *error) {
    const bool cold = gt_case_is(gt_plan_case(s->plan), "cache", "cold");
    *out = (sample){0};
    if (s->last_run_s < (cold ? LEAD_IN_COLD_S : LEAD_IN_HOT_S))
        GT_TRY(untimed_run(s, "warm-up", false, error));
    if (gt_plan_has_preparation(s->plan)) {
        GT_TRY(gt_plan_unprepare(s->plan, error));
        GT_TRY(measure(s, prepare, "prepare", cold, &out->prepare, error));
    }
    GT_TRY(arena_reset(s->stage, false, error));
    GT_TRY(measure(s, run, "run", cold, &out->run, error));
    nvml_refresh(&s->card->nvml);
    out->sm_mhz = s->card->nvml.sm_mhz;
    out->throttle_reasons = s->card->nvml.throttle_reasons;
    return GT_OK;
}

#include "harness/race/steps.h"

#include "harness/library/core/architectures.h"
#include "harness/library/core/candidate.h"
#include "harness/race/sources.h"
#include "harness/util/clock.h"
#include "harness/util/interrupt.h"
#include "harness/util/units.h"

#include <math.h>

static bool is_ok(const trial *t) { return t->status == OUTCOME_OK; }

static bool is_alive(const step_context *on, const trial *t) {
    return t->generation == on->session->generation;
}

static void reject_for(trial *t, request_kind kind, answer got, const reply *out) {
    const bool lacks_memory = got == KILLED || out->status == GT_NO_MEMORY;
    outcome status = out->status == GT_WRONG ? OUTCOME_WRONG : OUTCOME_FAILED;
    if (got != ANSWERED)
        status = got == TIMED_OUT ? OUTCOME_TIMEOUT : OUTCOME_CRASHED;
    else if (out->status == GT_DECLINED ||
             (lacks_memory && (kind == ASK_CREATE || kind == ASK_PREPARE)))
        status = OUTCOME_DECLINED;
    trial_reject(t, status, lacks_memory ? CAUSE_MEMORY : CAUSE_NONE, out->error.message);
}

double time_to_compile(const environment *machine, const gt_variant *variant, request_kind kind) {
    static const double LONGEST_COMPILE_S = 120; /* The largest kernels take about 20 s. */
    /* A config's kernels, and Python's, are compiled for the card itself. */
    const bool may_have_ptx =
        !variant_is_on_host(variant) && !(variant->flags & (FROM_CONFIG | FROM_PYTHON));
    const bool is_first_use =
        kind == ASK_CREATE || kind == ASK_PREPARE || kind == ASK_RUN || kind == ASK_WARM;
    return may_have_ptx && is_first_use && machine->has_gpu &&
                   architectures_code_for(built_architectures, machine->limits.capability) ==
                       PTX_ONLY
               ? LONGEST_COMPILE_S
               : 0;
}

static gt_status exchange(const step_context *on, trial *t, request_kind kind,
                          const time_limits *limits, reply *out, gt_error *error) {
    const double weight = kind == ASK_PREPARE ? session_reuse(on->session)
                          : kind == ASK_RUN   ? 1
                                              : INFINITY,
                 compiling = time_to_compile(&on->session->environment, t->candidate.variant, kind),
                 hopeless = limits ? limits->hopeless_s * weight + compiling : INFINITY,
                 budget = fmin(limits ? limits->until : INFINITY,
                               kind == ASK_DROP ? INFINITY : on->session->stop_at) -
                          clock_now(),
                 limit = fmin(on->timeout + compiling, fmin(hopeless, budget));
    const double began = clock_now(), patience_s = limits ? limits->patience_s : 0;
    const answer got = session_ask(on->session, kind, t->name, limit, patience_s, out);
    if (got == INTERRUPTED) return GT_FAIL(error, GT_FAILED, "interrupted");
    GT_TRY(sources_collect(on->session->compile_log, kind, got, out, &t->sources, error));
    if (out->status == GT_OK || !is_ok(t)) return GT_OK;
    if (out->status == GT_HOPELESS && patience_s > 0) {
        t->limit_s = isinf(patience_s) ? clock_now() - began : patience_s;
        gt_error_prefix(&out->error, "hopeless");
        trial_reject(t, OUTCOME_SKIPPED, CAUSE_HOPELESS, out->error.message);
        return GT_OK;
    }
    reject_for(t, kind, got, out);
    if (got != TIMED_OUT) return GT_OK;
    if (limit == budget || kind == ASK_CHECK) {
        trial_reject(t, OUTCOME_SKIPPED, CAUSE_BUDGET, NO_BUDGET);
    } else if (limits && limit == hopeless) {
        t->limit_s = limits->hopeless_s;
        gt_error_set(&out->error, "hopeless: it takes more than %s", say_time(t->limit_s).text);
        trial_reject(t, OUTCOME_SKIPPED, CAUSE_HOPELESS, out->error.message);
    } else {
        t->limit_s = limit;
    }
    return GT_OK;
}

static gt_status ask(const step_context *on, trial *t, request_kind kind, int round,
                     const time_limits *limits, reply *out, gt_error *error) {
    if (!is_ok(t)) return GT_OK;
    session *s = on->session;
    s->step_timeout = on->timeout;
    const gt_status loaded = clock_now() < s->stop_at ? session_load(s, round, error) : GT_OK;
    if (!interrupt_signal() && clock_now() >= s->stop_at)
        trial_reject(t, OUTCOME_SKIPPED, CAUSE_BUDGET, NO_BUDGET);
    else if (s->refusal == GT_NO_MEMORY)
        trial_reject(t, OUTCOME_DECLINED, CAUSE_MEMORY, s->why_refused.message);
    else if (s->refusal == GT_NO_GPU)
        trial_reject(t, OUTCOME_SKIPPED, CAUSE_NO_GPU, s->why_refused.message);
    else
        return loaded == GT_OK ? exchange(on, t, kind, limits, out, error) : loaded;
    return GT_OK;
}

gt_status step_enter(const step_context *on, trial *t, const time_limits *limits, gt_error *error) {
    const environment *machine = &on->session->environment;
    const bool needs_gpu = !variant_is_on_host(t->candidate.variant) ||
                           gt_case_is(on->session->spec, "data", "device");
    if (is_ok(t) && needs_gpu && !machine->has_gpu)
        trial_reject(t, OUTCOME_SKIPPED, CAUSE_NO_GPU, machine->no_gpu);
    if (is_alive(on, t)) return GT_OK;
    reply got = {0};
    GT_TRY(ask(on, t, ASK_CREATE, 0, limits, &got, error));
    if (!is_ok(t)) return GT_OK;
    t->generation = on->session->generation;
    t->is_warm = false;
    GT_TRY(ask(on, t, ASK_PREPARE, 0, limits, &got, error));
    if (is_ok(t) && isnan(t->first_s)) t->first_s = got.step.seconds / session_reuse(on->session);
    return GT_OK;
}

static void note_power(trial *t, double watts) {
    if (is_ok(t) && !isnan(watts)) gt_metrics_set(&t->verdict.metrics, "power_w", round(watts));
}

static gt_status run_and_check(const step_context *on, trial *t, int round,
                               const time_limits *limits, gt_error *error) {
    reply got = {0};
    GT_TRY(ask(on, t, ASK_RUN, round, limits, &got, error));
    if (!is_ok(t)) return GT_OK;
    const step_result ran = got.step;
    t->out_of_order = t->out_of_order || ran.escaped;
    GT_TRY(exchange(on, t, ASK_CHECK, NULL, &got, error));
    if (!is_alive(on, t)) return GT_OK;
    if (round == 0) {
        t->verdict = got.verdict;
        t->memory = ran.memory;
        t->first_s += ran.seconds;
    } else if (!(got.verdict.error <= t->verdict.error)) {
        t->verdict.error = got.verdict.error;
        if (!isnan(got.verdict.tolerance)) t->verdict.tolerance = got.verdict.tolerance;
    }
    note_power(t, ran.watts);
    if (is_ok(t) && ran.timed.run.timed_s > 0 && !t->is_warm) trial_add_sample(t, &ran.timed);
    trial_assess(t, session_reuse(on->session));
    if (is_ok(t) || round == 0) return GT_OK;
    gt_error_prefix(&got.error, "on new inputs");
    trial_reject(t, t->status, t->cause, got.error.message);
    return GT_OK;
}

gt_status step_qualify(const step_context *on, trial *t, const time_limits *limits,
                       gt_error *error) {
    GT_TRY(step_enter(on, t, limits, error));
    return run_and_check(on, t, 0, limits, error);
}

gt_status step_warm(const step_context *on, trial *t, gt_error *error) {
    GT_TRY(step_enter(on, t, NULL, error));
    if (t->is_warm) return GT_OK;
    reply got;
    t->is_warm = true;
    return ask(on, t, ASK_WARM, 0, NULL, &got, error);
}

gt_status step_sample(const step_context *on, trial *t, gt_error *error) {
    GT_TRY(step_warm(on, t, error));
    const double began = clock_now();
    reply got = {0};
    GT_TRY(ask(on, t, ASK_SAMPLE, 0, NULL, &got, error));
    t->sampling_s += clock_now() - began;
    if (is_ok(t)) trial_add_sample(t, &got.sample);
    return GT_OK;
}

gt_status step_capture(const step_context *on, trial *t, gt_error *error) {
    GT_TRY(step_warm(on, t, error));
    return ask(on, t, ASK_CAPTURE, 0, NULL, &(reply){0}, error);
}

gt_status step_replay(const step_context *on, trial *t, gt_error *error) {
    GT_TRY(step_enter(on, t, NULL, error));
    if (!is_ok(t)) return GT_OK;
    reply got = {0};
    GT_TRY(session_load(on->session, 0, error));
    if (session_ask(on->session, ASK_REPLAY, t->name, on->timeout, 0, &got) != ANSWERED)
        return GT_FAIL(error, GT_FAILED, "%s", got.error.message);
    if (got.status == GT_OK) gt_metrics_set(&t->verdict.metrics, "device_s", got.step.seconds);
    return GT_OK;
}

gt_status step_recheck(const step_context *on, trial *t, bool wants_power, gt_error *error) {
    /* A new plan must first have seen the old inputs, or it would have no answer to remember. */
    if (!is_alive(on, t)) GT_TRY(step_warm(on, t, error));
    GT_TRY(run_and_check(on, t, 1, NULL, error));
    t->rechecked = true;
    if (!wants_power || !isnan(gt_metrics_get(&t->verdict.metrics, "power_w"))) return GT_OK;
    reply got = {0};
    GT_TRY(ask(on, t, ASK_METER, 1, NULL, &got, error));
    note_power(t, got.step.watts);
    return GT_OK;
}

gt_status step_sample_unseen(const step_context *on, trial *t, int round, sample *out,
                             gt_error *error) {
    reply got = {0};
    GT_TRY(ask(on, t, ASK_UNSEEN, round, NULL, &got, error));
    *out = is_ok(t) ? got.sample : (sample){.run.timed_s = NAN};
    return GT_OK;
}

gt_status step_leave_unseen(const step_context *on, trial *t, gt_error *error) {
    return ask(on, t, ASK_PREPARE, 1, NULL, &(reply){0}, error);
}

gt_status step_drop(const step_context *on, trial *t, gt_error *error) {
    if (!is_alive(on, t)) return GT_OK;
    reply got;
    t->generation = 0;
    GT_TRY(exchange(on, t, ASK_DROP, NULL, &got, error));
    if (got.status == GT_OK) t->memory = got.memory;
    return GT_OK;
}

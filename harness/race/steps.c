#include "harness/race/steps.h"

#include <math.h>

static bool is_ok(const entrant *e) { return e->status == OUTCOME_OK; }

static bool is_alive(const track *on, const entrant *e) {
    return e->generation == on->session->generation;
}

static outcome outcome_of(answer got, gt_status status) {
    if (got != ANSWERED) return got == TIMED_OUT ? OUTCOME_TIMEOUT : OUTCOME_CRASHED;
    if (status == GT_DECLINED) return OUTCOME_DECLINED;
    return status == GT_WRONG ? OUTCOME_WRONG : OUTCOME_FAILED;
}

static gt_status exchange(const track *on, entrant *e, request_kind kind, reply *out,
                          gt_error *error) {
    const answer got = session_ask(on->session, kind, e->name, on->timeout, out);
    if (got == INTERRUPTED) return GT_FAIL(error, GT_FAILED, "interrupted");
    if (out->status == GT_OK || !is_ok(e)) return GT_OK;
    e->lacked_memory = out->status == GT_NO_MEMORY;
    entrant_retire(
        e, outcome_of(got, e->lacked_memory && kind == ASK_CREATE ? GT_DECLINED : out->status),
        out->error.message);
    return GT_OK;
}

static gt_status ask(const track *on, entrant *e, request_kind kind, int round, reply *out,
                     gt_error *error) {
    if (!is_ok(e)) return GT_OK;
    const gt_status loaded = session_load(on->session, round, error);
    if (loaded != GT_NO_MEMORY) return loaded == GT_OK ? exchange(on, e, kind, out, error) : loaded;
    entrant_retire(e, OUTCOME_DECLINED, error->message);
    e->lacked_memory = true;
    return GT_OK;
}

static gt_status create(const track *on, entrant *e, gt_error *error) {
    reply got;
    GT_TRY(ask(on, e, ASK_CREATE, 0, &got, error));
    if (is_ok(e)) e->generation = on->session->generation;
    return GT_OK;
}

static gt_status run_and_check(const track *on, entrant *e, int round, gt_error *error) {
    reply got = {0};
    GT_TRY(ask(on, e, ASK_RUN, round, &got, error));
    if (!is_ok(e)) return GT_OK;
    GT_TRY(exchange(on, e, ASK_CHECK, &got, error));
    if (e->status == OUTCOME_CRASHED) return GT_OK;
    if (round == 0)
        e->verdict = got.verdict;
    else if (!(got.verdict.error <= e->verdict.error))
        e->verdict.error = got.verdict.error;
    if (is_ok(e) || round == 0) return GT_OK;
    gt_error_prefix(&got.error, "on new inputs");
    entrant_retire(e, e->status, got.error.message);
    return GT_OK;
}

static gt_status drop(const track *on, entrant *e, plan_memory *memory, gt_error *error) {
    if (!is_alive(on, e)) return GT_OK;
    reply got;
    e->generation = 0;
    GT_TRY(exchange(on, e, ASK_DROP, &got, error));
    if (memory && got.status == GT_OK) *memory = got.memory;
    return GT_OK;
}

gt_status step_drop(const track *on, entrant *e, gt_error *error) {
    return drop(on, e, NULL, error);
}

gt_status step_qualify(const track *on, entrant *e, gt_error *error) {
    const environment *machine = &on->session->environment;
    const bool needs_gpu =
        e->candidate.variant->kind != GT_CPU || gt_case_is(on->session->spec, "data", "device");
    if (is_ok(e) && needs_gpu && !machine->has_gpu)
        entrant_retire(e, OUTCOME_SKIPPED, machine->no_gpu);
    GT_TRY(create(on, e, error));
    GT_TRY(run_and_check(on, e, 0, error));
    return drop(on, e, &e->memory, error);
}

gt_status step_ready(const track *on, entrant *e, gt_error *error) {
    if (is_alive(on, e)) return GT_OK;
    reply got = {0};
    GT_TRY(create(on, e, error));
    GT_TRY(ask(on, e, on->power ? ASK_WARM_FOR_POWER : ASK_WARM, 0, &got, error));
    if (is_ok(e) && !isnan(got.watts))
        gt_metrics_set(&e->verdict.metrics, "power_w", round(got.watts));
    return GT_OK;
}

gt_status step_sample(const track *on, entrant *e, gt_error *error) {
    reply got = {0};
    GT_TRY(step_ready(on, e, error));
    GT_TRY(ask(on, e, ASK_SAMPLE, 0, &got, error));
    if (is_ok(e)) entrant_add_sample(e, &got.sample, gt_case_real(on->session->spec, "reuse"));
    return GT_OK;
}

gt_status step_recheck(const track *on, entrant *e, gt_error *error) {
    GT_TRY(step_ready(on, e, error));
    return run_and_check(on, e, 1, error);
}

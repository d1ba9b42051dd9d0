#include <gputune/tuned.h>

#include "harness/dispatch/observe.h"
#include "harness/dispatch/order.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

struct gt_tuned {
    gt_case *spec;
    gt_table *shipped; /* where the caller gave none */
    gt_stream stream;
    gt_operand layouts[GT_MAX_OPERANDS];
    gt_order order;
    gt_pick pick;
    char name[GT_CANDIDATE_NAME_SIZE];
    gt_plan *plan;    /* NULL once every candidate has been passed over */
    gt_error refusal; /* the one that says most, since the order was started */
    int refusal_weight;
    bool has_failed; /* in a run, so that other fixed inputs start again from the first pick */
    bool prepared;
};

static void note_refusal(gt_tuned *t, gt_status status, const gt_error *why) {
    const int weight = status == GT_NO_GPU ? 1 : status == GT_DECLINED ? 2 : 3;
    if (weight <= t->refusal_weight) return;
    t->refusal_weight = weight;
    gt_error_set(&t->refusal, "%s: %s", t->name, why->message);
}

static gt_status drop_plan(gt_tuned *t, gt_error *error) {
    gt_plan *plan = t->plan;
    t->plan = NULL;
    return gt_plan_destroy(plan, error);
}

/* `operands` is NULL where the fixed inputs are still to come. */
static gt_status make_plan(gt_tuned *t, const gt_operand *operands, gt_error *error) {
    GT_TRY(gt_plan_create(t->spec, &t->pick.candidate, t->layouts, t->stream, &t->plan, error));
    GT_TRY(gt_plan_guard(t->plan, error));
    return operands ? gt_plan_prepare(t->plan, operands, error) : GT_OK;
}

/* Moves on to the next candidate that takes the case. A mistake of the caller's ends the search. */
static gt_status advance(gt_tuned *t, const gt_operand *operands, gt_error *error) {
    GT_TRY(drop_plan(t, error));
    for (const gt_pick *pick = NULL; (pick = gt_order_next(&t->order));) {
        gt_error why = {""};
        t->pick = *pick;
        gt_candidate_name(&pick->candidate, t->name);
        const gt_status status = make_plan(t, operands, &why);
        if (status == GT_OK) return GT_OK;
        GT_TRY(drop_plan(t, error));
        if (status == GT_INVALID) return GT_FAIL(error, status, "%s", why.message);
        note_refusal(t, status, &why);
    }
    const gt_status status = t->refusal_weight == 1   ? GT_NO_GPU
                             : t->refusal_weight == 3 ? GT_FAILED
                                                      : GT_DECLINED;
    return GT_FAIL(error, status, "no variant of %s is left to try; %s", gt_case_op(t->spec)->name,
                   t->refusal_weight ? t->refusal.message
                                     : "each allocates in run or is heuristic");
}

static gt_status start_again(gt_tuned *t, const gt_operand *operands, gt_error *error) {
    gt_order_rewind(&t->order);
    t->refusal_weight = 0;
    t->has_failed = false;
    return advance(t, operands, error);
}

static gt_status build(gt_tuned *t, const gt_registry *registry, const gt_table *table,
                       const gt_case *spec, const gt_operand *operands, gt_error *error) {
    gt_metrics features = {0};
    GT_TRY(gt_case_copy(spec, &t->spec, error));
    GT_TRY(observe_operands(t->spec, operands, t->stream, &features, error));
    memcpy(t->layouts, operands, (size_t)gt_op_operand_count(gt_case_op(spec)) * sizeof *operands);
    gt_error why;
    const gt_status loaded = table ? GT_OK : gt_table_load(registry, NULL, &t->shipped, &why);
    if (loaded != GT_OK && loaded != GT_MISMATCH) return GT_FAIL(error, loaded, "%s", why.message);
    gt_order_start(&t->order, registry, table ? table : t->shipped, t->spec, &features);
    t->prepared = !gt_op_has_role(gt_case_op(spec), GT_FIXED);
    return advance(t, t->prepared ? operands : NULL, error);
}

gt_status gt_tuned_create(const gt_registry *registry, const gt_table *table, const gt_case *spec,
                          const gt_operand *operands, gt_stream stream, gt_tuned **out,
                          gt_error *error) {
    gt_tuned *t = calloc(1, sizeof *t);
    if (!t) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    t->stream = stream;
    const gt_status status = build(t, registry, table, spec, operands, error);
    if (status == GT_OK)
        *out = t;
    else
        (void)gt_tuned_destroy(t, NULL); /* the first error is the one to report */
    return status;
}

gt_status gt_tuned_prepare(gt_tuned *plan, const gt_operand *operands, gt_error *error) {
    gt_status status = plan->plan && !plan->has_failed
                           ? gt_plan_prepare(plan->plan, operands, error)
                           : GT_DECLINED;
    if (status != GT_OK && status != GT_INVALID) status = start_again(plan, operands, error);
    plan->prepared = status == GT_OK;
    return status;
}

/* Waiting inside a capture would spoil the caller's graph, so it is refused first. */
static gt_status refuse_capture(const gt_tuned *t, gt_error *error) {
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    if (!t->stream || !gt_plan_blocks_host(t->plan) || t->layouts->home == GT_HOST) return GT_OK;
    GT_TRY_CUDA(cudaStreamIsCapturing(t->stream, &capture), error);
    return capture == cudaStreamCaptureStatusNone
               ? GT_OK
               : GT_FAIL(error, GT_INVALID,
                         "%s waits for the device, so it cannot be captured in a graph", t->name);
}

static gt_status run_once(const gt_tuned *t, const gt_operand *operands, gt_error *error) {
    GT_TRY(refuse_capture(t, error));
    GT_TRY(gt_plan_run(t->plan, operands, error));
    if (!gt_plan_has_failed(t->plan)) return GT_OK;
    return GT_FAIL(error, GT_FAILED, "its output %s reports a failure",
                   gt_case_op(t->spec)->report);
}

gt_status gt_tuned_run(gt_tuned *plan, const gt_operand *operands, gt_error *error) {
    if (!plan->prepared)
        return GT_FAIL(error, GT_INVALID, "the plan is not prepared: call gt_tuned_prepare first");
    if (!plan->plan) GT_TRY(start_again(plan, operands, error));
    for (;;) {
        gt_error why;
        why.message[0] = '\0';
        const gt_status status = run_once(plan, operands, &why);
        if (status == GT_OK) return GT_OK;
        /* An input that the run has overwritten cannot be given to another. */
        if (status == GT_INVALID || gt_op_has_role(gt_case_op(plan->spec), GT_IN_PLACE))
            return GT_FAIL(error, status, "%s", why.message);
        note_refusal(plan, status, &why);
        plan->has_failed = true;
        gt_order_thin(&plan->order);
        GT_TRY(advance(plan, operands, error));
    }
}

gt_status gt_tuned_destroy(gt_tuned *plan, gt_error *error) {
    if (!plan) return GT_OK;
    const gt_status status = drop_plan(plan, error);
    gt_table_free(plan->shipped);
    gt_case_free(plan->spec);
    free(plan);
    return status;
}

const gt_pick *gt_tuned_pick(const gt_tuned *plan) { return &plan->pick; }

const char *gt_tuned_name(const gt_tuned *plan) { return plan->name; }

#include <gputune/tuned.h>

#include "harness/library/core/caller.h"
#include "harness/library/dispatch/observe.h"
#include "harness/library/dispatch/order.h"

#include <stdlib.h>
#include <string.h>

/* How much a refusal tells the caller. A candidate that saw the inputs knows more than one that saw
 * only their sizes. */
typedef enum refusal_weight {
    NOT_REFUSED,
    LACKED_GPU,
    DECLINED_SIZES,
    DECLINED_INPUTS,
    FAILED
} refusal_weight;

struct gt_tuned {
    gt_case *spec;
    gt_table *loaded_table; /* where the caller gave none */
    gt_stream stream;
    gt_operand layouts[GT_MAX_OPERANDS];
    pick_order order;
    gt_pick pick;
    char name[GT_CANDIDATE_NAME_SIZE];
    gt_plan *plan;    /* NULL once every candidate has been passed over */
    gt_error refusal; /* the one that says most, since the order was started */
    refusal_weight refusal_weight;
    bool has_failed; /* in a run, so that other fixed inputs start again from the first pick */
    bool prepared, is_at_first_pick;
    /* Nothing can be created during a capture, so where the candidate cannot be captured, one that
     * can stands by from the start. */
    gt_tuned *standby;
    bool is_standby, ran_standby;
};

/* Call it before the plan is dropped. */
static void note_refusal(gt_tuned *t, gt_status status, const gt_error *why) {
    const refusal_weight weight = status == GT_NO_GPU     ? LACKED_GPU
                                  : status != GT_DECLINED ? FAILED
                                  : t->plan               ? DECLINED_INPUTS
                                                          : DECLINED_SIZES;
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
    for (const gt_pick *pick = NULL; (pick = order_next(&t->order));) {
        gt_error why = {""};
        t->pick = *pick;
        if (t->is_standby && !(pick->candidate.variant->flags & GT_CAPTURABLE)) continue;
        gt_candidate_name(&pick->candidate, t->name);
        const gt_status status = make_plan(t, operands, &why);
        if (status == GT_OK) return GT_OK;
        if (status != GT_INVALID) note_refusal(t, status, &why);
        GT_TRY(drop_plan(t, error));
        if (status == GT_INVALID) return GT_FAIL(error, status, "%s", why.message);
        if (status == GT_FAILED) order_thin(&t->order);
    }
    const gt_status status = t->refusal_weight == LACKED_GPU ? GT_NO_GPU
                             : t->refusal_weight == FAILED   ? GT_FAILED
                                                             : GT_DECLINED;
    return GT_FAIL(error, status, "no variant of %s is left to try; %s", gt_case_op(t->spec)->name,
                   t->refusal_weight ? t->refusal.message
                                     : "each allocates in run or is heuristic");
}

static gt_status start_again(gt_tuned *t, const gt_operand *operands, gt_error *error) {
    order_rewind(&t->order);
    t->refusal_weight = NOT_REFUSED;
    t->has_failed = false;
    return advance(t, operands, error);
}

/* Whether some variant's run could be captured: none can that reports, or that copies operands. */
static bool may_be_captured(const gt_tuned *t) {
    const gt_op *op = gt_case_op(t->spec);
    const gt_port *ports = gt_case_ports(t->spec);
    for (int i = 0; ports[i].name; i++)
        if (t->layouts[i].home == GT_HOST && ports[i].role != GT_FIXED) return false;
    return t->stream && gt_op_report_index(op) < 0;
}

static gt_status drop_standby(gt_tuned *t, gt_error *error) {
    gt_tuned *standby = t->standby;
    t->standby = NULL;
    t->ran_standby = false;
    const gt_status status = standby ? drop_plan(standby, error) : GT_OK;
    free(standby);
    return status;
}

/* The standby borrows the case and the table. To have none is no error until a capture. */
static gt_status renew_standby(gt_tuned *t, const gt_operand *operands, gt_error *error) {
    GT_TRY(drop_standby(t, error));
    if (!may_be_captured(t) || gt_plan_is_capturable(t->plan)) return GT_OK;
    gt_tuned *standby = malloc(sizeof *standby);
    if (!standby) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    *standby = *t;
    standby->plan = NULL;
    standby->is_standby = true;
    t->standby = standby;
    return start_again(standby, operands, NULL) == GT_OK ? GT_OK : drop_standby(t, error);
}

static gt_status build(gt_tuned *t, const gt_registry *registry, const gt_table *table,
                       const gt_case *spec, const gt_operand *operands, gt_error *error) {
    gt_metrics features = {0};
    if (operands->home == GT_DEVICE)
        GT_TRY(caller_enter_uncaptured(t->stream, "creating a plan", error));
    GT_TRY(gt_case_copy(spec, &t->spec, error));
    GT_TRY(observe_operands(t->spec, operands, t->stream, &features, error));
    memcpy(t->layouts, operands, (size_t)gt_case_operand_count(spec) * sizeof *operands);
    gt_error why;
    const gt_status loaded = table ? GT_OK : gt_table_load(registry, NULL, &t->loaded_table, &why);
    if (loaded != GT_OK && loaded != GT_MISMATCH) return GT_FAIL(error, loaded, "%s", why.message);
    order_start(&t->order, registry, table ? table : t->loaded_table, t->spec, &features);
    t->prepared = !gt_op_has_role(gt_case_op(spec), GT_FIXED);
    t->is_at_first_pick = true;
    if (!t->prepared) return advance(t, NULL, error);
    GT_TRY(advance(t, operands, error));
    return renew_standby(t, operands, error);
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

/* Keeps the candidate if it takes these fixed inputs too. */
static gt_status prepare_some(gt_tuned *t, const gt_operand *operands, gt_error *error) {
    if (!t->plan || t->has_failed) return start_again(t, operands, error);
    gt_error why = {""};
    const gt_status status = gt_plan_prepare(t->plan, operands, &why);
    if (status == GT_OK) return GT_OK;
    if (status == GT_INVALID) return GT_FAIL(error, status, "%s", why.message);
    if (!t->is_at_first_pick) return start_again(t, operands, error);
    t->is_at_first_pick = false;
    note_refusal(t, status, &why);
    return advance(t, operands, error);
}

gt_status gt_tuned_prepare(gt_tuned *plan, const gt_operand *operands, gt_error *error) {
    if (plan->layouts->home == GT_DEVICE)
        GT_TRY(caller_enter_uncaptured(plan->stream, "preparing a plan", error));
    plan->prepared = false;
    GT_TRY(check_host_patterns(gt_case_op(plan->spec), plan->layouts, operands, error));
    GT_TRY(prepare_some(plan, operands, error));
    plan->prepared = true;
    return renew_standby(plan, operands, error);
}

static gt_status run_once(gt_tuned *t, const gt_operand *operands, gt_error *error) {
    t->ran_standby = false;
    if (t->standby) GT_TRY(caller_enter(t->stream, &t->ran_standby, error));
    const gt_tuned *runner = t->standby && t->ran_standby ? t->standby : t;
    GT_TRY(gt_plan_run(runner->plan, operands, error));
    if (!gt_plan_has_failed(runner->plan)) return GT_OK;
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
        if (status == GT_INVALID || plan->ran_standby ||
            gt_op_has_role(gt_case_op(plan->spec), GT_IN_PLACE))
            return GT_FAIL(error, status, "%s", why.message);
        if (!variant_is_on_host(plan->pick.candidate.variant) && context_has_faulted())
            return GT_FAIL(error, status,
                           "the device faulted, in %s or in work that was queued before it: %s",
                           plan->name, why.message);
        note_refusal(plan, status, &why);
        plan->has_failed = true;
        plan->is_at_first_pick = false;
        order_thin(&plan->order);
        GT_TRY(advance(plan, operands, error));
    }
}

gt_status gt_tuned_destroy(gt_tuned *plan, gt_error *error) {
    if (!plan) return GT_OK;
    const gt_status first = drop_standby(plan, error),
                    second = drop_plan(plan, first == GT_OK ? error : NULL);
    gt_table_free(plan->loaded_table);
    gt_case_free(plan->spec);
    free(plan);
    return first == GT_OK ? second : first;
}

const gt_pick *gt_tuned_pick(const gt_tuned *plan) {
    return plan->ran_standby ? &plan->standby->pick : &plan->pick;
}

const char *gt_tuned_name(const gt_tuned *plan) {
    return plan->ran_standby ? plan->standby->name : plan->name;
}

#include "harness/store/record.h"

#include "harness/library/core/candidate.h"
#include "harness/library/core/registry.h"
#include "harness/library/core/text.h"
#include "harness/store/axes.h"
#include "harness/util/clock.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_swept(const gt_op *op, const sweep_case *swept, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (gt_case_op(swept[i].spec) == op) return true;
    return false;
}

/* A variant that is gone stops competing once its operation is swept without it. A sweep of other
 * operations has no reason to load its plugin, so that says nothing about it. */
static gt_status age_revisions(const recorder *to, const gt_op *op, const environment *machine,
                               const sweep_case *swept, size_t count, double now, gt_error *error) {
    if (is_swept(op, swept, count))
        return store_run(to->db, "clear_revisions", VALUES(INT(to->device_id), TEXT(op->name)),
                         NULL, error);
    return store_run(to->db, "carry_revisions",
                     VALUES(INT(to->device_id), TEXT(op->name), TEXT(op->revision),
                            TEXT(machine->fingerprint), REAL(now)),
                     NULL, error);
}

static gt_status put_machine(recorder *to, const gt_registry *registry, const environment *machine,
                             const sweep_case *swept, size_t count, gt_error *error) {
    GT_TRY(store_run(to->db, "put_device", VALUES(TEXT(machine->device), INT(machine->has_gpu)),
                     &to->device_id, error));
    const double now = clock_date();
    const gt_op *op = NULL;
    const gt_variant *variant = NULL;
    for (int i = 0; (op = gt_registry_op(registry, i)); i++) {
        /* What is stored under a yielded name may be another operation's, and still current. */
        if (to->purpose == FOR_SWEEP && !registry_name_is_taken(registry, op->name) &&
            !is_swept(op, swept, count))
            continue;
        if (to->purpose == FOR_SWEEP)
            GT_TRY(age_revisions(to, op, machine, swept, count, now, error));
        for (int j = 0; (variant = gt_registry_variant(registry, op, j)); j++) {
            int64_t id = 0;
            GT_TRY(store_run(to->db, "put_variant",
                             VALUES(TEXT(op->name), TEXT(variant->name),
                                    TEXT(gt_kind_name(variant->kind)), TEXT(variant->description),
                                    INT(variant->flags)),
                             &id, error));
            if (to->purpose != FOR_SWEEP) continue;
            GT_TRY(store_run(to->db, "put_revision",
                             VALUES(INT(to->device_id), INT(id), TEXT(variant->revision),
                                    TEXT(op->revision), TEXT(machine->fingerprint), REAL(now)),
                             NULL, error));
        }
    }
    return GT_OK;
}

gt_status record_machine(recorder *to, const gt_registry *registry, const environment *machine,
                         const sweep_case *swept, size_t count, gt_error *error) {
    GT_TRY(store_run(to->db, "begin", NULL, NULL, error));
    return store_end(to->db, put_machine(to, registry, machine, swept, count, error), error);
}

static gt_status add_run(recorder *to, const environment *machine, const gt_metrics *ceilings,
                         const char *command, int64_t seed, gt_error *error) {
    static const char *const purposes[] = {"sweep", "bench", "profile"};
    GT_TRY(store_run(to->db, "add_run",
                     VALUES(INT(to->device_id), TEXT(purposes[to->purpose]), TEXT(command),
                            INT(seed), TEXT(machine->fingerprint), TEXT(machine->scheduling)),
                     &to->run_id, error));
    for (int i = 0; i < machine->fact_count; i++) {
        const environment_fact *fact = &machine->facts[i];
        GT_TRY(store_run(to->db, "put_fact",
                         VALUES(INT(to->run_id), INT(i), TEXT(fact->name), TEXT(fact->value),
                                INT(fact->matters && fact->is_scheduling ? 2 : fact->matters)),
                         NULL, error));
    }
    for (int i = 0; i < ceilings->count; i++)
        GT_TRY(store_run(
            to->db, "add_ceiling",
            VALUES(INT(to->run_id), TEXT(ceilings->items[i].name), REAL(ceilings->items[i].value)),
            NULL, error));
    return GT_OK;
}

gt_status record_run(recorder *to, const environment *machine, const gt_metrics *ceilings,
                     const char *command, int64_t seed, gt_error *error) {
    GT_TRY(store_run(to->db, "begin", NULL, NULL, error));
    return store_end(to->db, add_run(to, machine, ceilings, command, seed, error), error);
}

static gt_status put_case_values(store *db, int64_t case_id, const sweep_case *item,
                                 gt_error *error) {
    GT_TRY(store_run(db, "clear_case_values", VALUES(INT(case_id)), NULL, error));
    int position = 0;
    for (const gt_axis *axis = NULL; (axis = gt_case_axis(item->spec, position)); position++) {
        const char *text = gt_case_text(item->spec, axis->name);
        if (!text) continue;
        const bool is_file = gt_case_is_file(item->spec, axis->name),
                   is_number = gt_case_is_number(item->spec, axis->name);
        GT_TRY(store_run(db, "add_case_value",
                         VALUES(INT(case_id), INT(position), TEXT(is_file ? "file" : "axis"),
                                TEXT(axis->name), TEXT(is_file ? basename(text) : text),
                                REAL(is_number ? gt_case_real(item->spec, axis->name) : NAN),
                                INT(axis->match)),
                         NULL, error));
    }
    for (int i = 0; i < item->features.count; i++) {
        char text[NUMBER_SIZE];
        text_from_number(item->features.items[i].value, text);
        GT_TRY(store_run(db, "add_case_value",
                         VALUES(INT(case_id), INT(position + i), TEXT("feature"),
                                TEXT(item->features.items[i].name), TEXT(text),
                                REAL(item->features.items[i].value), INT(GT_MATCH_PLAIN)),
                         NULL, error));
    }
    return GT_OK;
}

static gt_status add_details(store *db, int64_t outcome_id, const trial *t, gt_error *error) {
    static const char *const peak_names[] = {
        [GT_HOST] = "peak_host_bytes", [GT_DEVICE] = "peak_device_bytes"};
    for (size_t i = 0; i < t->sample_count; i++) {
        const sample *s = &t->samples[i];
        GT_TRY(store_run(db, "add_sample",
                         VALUES(INT(outcome_id), INT(i), REAL(s->prepare.timed_s),
                                REAL(s->run.timed_s), REAL(s->prepare.host_s), REAL(s->run.host_s),
                                INT(s->sm_mhz), INT(s->throttle_reasons)),
                         NULL, error));
    }
    const gt_metrics *metrics = &t->verdict.metrics;
    for (int i = 0; i < metrics->count; i++)
        GT_TRY(store_run(
            db, "add_metric",
            VALUES(INT(outcome_id), TEXT(metrics->items[i].name), REAL(metrics->items[i].value)),
            NULL, error));
    if (t->elapsed_s > 0 && variant_param_count(t->candidate.variant))
        GT_TRY(store_run(db, "add_metric",
                         VALUES(INT(outcome_id), TEXT("elapsed_s"), REAL(t->elapsed_s)), NULL,
                         error));
    for (int home = GT_HOST; home <= GT_DEVICE; home++) {
        const size_t bytes = t->memory.plan_bytes[home] + t->memory.operand_bytes[home];
        if (bytes)
            GT_TRY(store_run(db, "add_metric",
                             VALUES(INT(outcome_id), TEXT(peak_names[home]), REAL((double)bytes)),
                             NULL, error));
    }
    return GT_OK;
}

static gt_status add_outcome(store *db, int64_t race_id, const gt_op *op, const trial *t,
                             const race_facts *facts, gt_error *error) {
    const gt_variant *variant = t->candidate.variant;
    char name[GT_CANDIDATE_NAME_SIZE];
    const char *params = gt_candidate_name(&t->candidate, name);
    int64_t candidate_id = 0, outcome_id = 0;
    GT_TRY(store_run(db, "put_candidate", VALUES(TEXT(op->name), TEXT(variant->name), TEXT(params)),
                     &candidate_id, error));
    GT_TRY(store_run(
        db, "add_outcome",
        VALUES(INT(race_id), INT(candidate_id), TEXT(variant->revision), TEXT(op->revision),
               TEXT(outcome_name(t->status)), TEXT(t->reason), REAL(t->score.median),
               REAL(t->prepare_s), REAL(t->run_s), REAL(t->score.low), REAL(t->score.high),
               INT(t->status == OUTCOME_OK ? t->score.count : t->sample_count),
               REAL(t->verdict.error), REAL(t->verdict.tolerance), INT(t->won), INT(t->tied),
               TEXT(cause_name(t->cause)), REAL(t->limit_s), REAL(t->host_share),
               REAL(t->host_pace_s), TEXT(t->sources.hex[0] ? t->sources.hex : NULL)),
        &outcome_id, error));
    GT_TRY(add_details(db, outcome_id, t, error));
    return facts->store_more ? facts->store_more(db, outcome_id, t, facts->context, error) : GT_OK;
}

static gt_status put_times(const recorder *to, gt_error *error) {
    for (int kind = 0; kind < ACTIVITIES; kind++)
        GT_TRY(store_run(to->db, "put_time",
                         VALUES(INT(to->run_id), TEXT(activity_name(kind)), REAL(to->spent[kind])),
                         NULL, error));
    if (!to->warning[0]) return GT_OK;
    return store_run(
        to->db, "put_fact",
        VALUES(INT(to->run_id), INT(MOST_FACTS), TEXT("warning"), TEXT(to->warning), INT(false)),
        NULL, error);
}

static gt_status put_case_row(const recorder *to, const sweep_case *item, int64_t *id,
                              gt_error *error) {
    json_t *described = NULL;
    GT_TRY(axes_describe(item->spec, &described, error));
    char *axes = json_dumps(described, JSON_COMPACT);
    json_decref(described);
    if (!axes) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    const gt_status status = store_run(
        to->db, "put_case",
        VALUES(INT(to->device_id), TEXT(gt_case_op(item->spec)->name), TEXT(item->key),
               TEXT(item->section), TEXT(item->label), TEXT(item->arguments), REAL(item->flops),
               REAL(item->bytes), INT(to->purpose == FOR_SWEEP), TEXT(axes)),
        id, error);
    free(axes);
    return status;
}

static gt_status put_case(const recorder *to, const sweep_case *item, const race_facts *facts,
                          const trial_list *trials, gt_error *error) {
    const gt_op *op = gt_case_op(item->spec);
    int64_t case_id = 0, race_id = 0;
    GT_TRY(put_case_row(to, item, &case_id, error));
    GT_TRY(put_case_values(to->db, case_id, item, error));
    if (trials->count)
        GT_TRY(store_run(to->db, "add_race",
                         VALUES(INT(to->run_id), INT(case_id), INT(facts->seed),
                                INT(facts->exhaustive), INT(facts->other_processes),
                                REAL(clock_date())),
                         &race_id, error));
    for (size_t i = 0; i < trials->count; i++)
        GT_TRY(add_outcome(to->db, race_id, op, trials->items[i], facts, error));
    return trials->count && to->purpose == FOR_SWEEP ? put_times(to, error) : GT_OK;
}

gt_status record_case(const recorder *to, const sweep_case *item, const race_facts *facts,
                      const trial_list *trials, gt_error *error) {
    GT_TRY(store_run(to->db, "begin", NULL, NULL, error));
    return store_end(to->db, put_case(to, item, facts, trials, error), error);
}

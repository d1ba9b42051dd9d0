#include "harness/commands/explain.h"

#include "harness/commands/open_table.h"
#include "harness/commands/workload.h"
#include "harness/library/dispatch/order.h"
#include "harness/library/dispatch/read.h"
#include "harness/race/steps.h"
#include "harness/util/units.h"

#include <stdlib.h>
#include <string.h>

enum { FALLBACKS_SHOWN = 3 };
static const double TIMEOUT_S = 600;

typedef struct job {
    gt_table *table;
    workload work;
    trial_list tried;
    pick_order order;
} job;

static void write_source(const gt_pick *pick, const sweep_case *item) {
    if (!pick->entry)
        puts("the safe default");
    else
        printf("%s %s '%s'\n", say_time(pick->score_s).text,
               strcmp(pick->entry, item->key) == 0 ? "on this very case," : "at", pick->entry);
}

static void write_basis(const job *j) {
    const sweep_case *item = j->work.cases.items;
    printf("%s\n  table:       for %s\n  must match: ", item->label, gt_table_device(j->table));
    const gt_axis *axis = NULL;
    char *relaxed = NULL;
    for (int i = 0; (axis = gt_case_axis(item->spec, i)); i++) {
        const char *text = gt_case_text(item->spec, axis->name);
        if (!text) continue;
        if (axis->match == GT_MATCH_ACCURACY) printf(" %s<=%s", axis->name, text);
        if (table_relaxes(j->table, item->spec, &item->features, i))
            xappend(&relaxed, " %s=%s", axis->name, text);
        else if (axis->type == GT_AXIS_CHOICE && axis->match != GT_MATCH_NEVER &&
                 (j->order.count || axis->match != GT_MATCH_PREFERRED))
            printf(" %s=%s", axis->name, text);
    }
    if (relaxed) printf("\n  relaxed:    %s, which no such entry has", relaxed);
    free(relaxed);
    for (int i = 0; i < item->features.count; i++)
        printf("%s %s=%.6g", i ? "" : "\n  features:   ", item->features.items[i].name,
               item->features.items[i].value);
    const gt_pick *nearest = j->order.picks;
    if (j->order.count == 0)
        puts("\n  nearest:     no entry matches");
    else
        printf("\n  nearest:     '%s', at a distance of %.2g\n", nearest->entry, nearest->distance);
    if (j->order.count && nearest->beyond)
        printf("  extrapolating: %s is outside the range that was measured\n", nearest->beyond);
}

/* Only making its plan shows whether a candidate declines. */
static gt_status try_pick(job *j, const gt_pick *pick, trial **out, gt_error *error) {
    const step_context on = {&j->work.worker, TIMEOUT_S};
    *out = trials_add(&j->tried, &pick->candidate, 0);
    GT_TRY(step_enter(&on, *out, NULL, error));
    return step_drop(&on, *out, error);
}

static gt_status write_picks(job *j, bool can_try, gt_error *error) {
    const gt_pick *pick = NULL;
    trial *t = NULL;
    while ((pick = order_next(&j->order))) {
        GT_TRY(try_pick(j, pick, &t, error));
        if (t->status == OUTCOME_OK || !can_try || j->work.worker.refusal) break;
        if (pick->entry) printf("  passed over: %s: %s\n", t->name, t->reason);
    }
    if (!pick) return GT_FAIL(error, GT_WRONG, "no variant takes this case");
    printf("  pick:        %s: ", t->name);
    write_source(pick, j->work.cases.items);
    if (t->status != OUTCOME_OK)
        printf("  not tried:   it may still decline; here, %s\n", t->reason);
    for (int i = 0; i < FALLBACKS_SHOWN && (pick = order_next(&j->order)); i++) {
        char name[GT_CANDIDATE_NAME_SIZE];
        gt_candidate_name(&pick->candidate, name);
        printf("  %-12s %s: ", i ? "" : "then:", name);
        write_source(pick, j->work.cases.items);
    }
    return GT_OK;
}

static gt_status carry_out(const invocation *call, json_t *document, job *j, gt_error *error) {
    const bool is_for_gpu = json_object_get(json_object_get(document, "environment"), "gpu");
    GT_TRY(one_case_words(call, &j->work.groups, error));
    const gt_status status = table_bind(call->registry, document, &j->table, error);
    if (status != GT_OK)
        return GT_CONTEXT(error, status, "%s", option_or(call, "table", database_option(call)));
    warn_of_absentee(j->table);
    GT_TRY(workload_expand(call, &j->work, is_for_gpu, error));
    GT_TRY(session_open(&j->work.worker, -1, &call->plugins, error));
    const sweep_case *item = j->work.cases.items;
    session_set_case(&j->work.worker, item->spec, item->label, settings_seed(&j->work.settings));
    order_start(&j->order, call->registry, j->table, item->spec, &item->features);
    write_basis(j);
    return write_picks(j, j->work.worker.environment.has_gpu || !is_for_gpu, error);
}

gt_status explain_pick(const invocation *call, json_t *document, gt_error *error) {
    job j = {0};
    const gt_status status = carry_out(call, document, &j, error);
    workload_close(&j.work);
    trials_clear(&j.tried);
    gt_table_free(j.table);
    return status;
}

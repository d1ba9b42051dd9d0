#include "harness/commands/open_table.h"
#include "harness/commands/workload.h"

#include "harness/library/core/text.h"
#include "harness/library/dispatch/order.h"
#include "harness/library/inputs/matio_library.h"
#include "harness/library/inputs/source.h"
#include "harness/race/heartbeat.h"

#include <stdlib.h>
#include <string.h>

static const double DEFAULT_TIMEOUT_S = 600;

typedef struct job {
    workload work;
    space_list order;  /* the most promising first */
    trial_list trials; /* those tried */
    heartbeat progress;
} job;

static gt_status check_output(const invocation *call, const gt_case *spec, gt_error *error) {
    const char *path = option(call, "output");
    const gt_op *op = gt_case_op(spec);
    if (!op->write)
        return GT_FAIL(error, GT_INVALID, "%s has no way to write its answer", op->name);
    text_options formats = {.given = ""};
    text_offer_all(&formats, op->extensions);
    bool is_known = same_file(path, "/dev/null");
    for (const char *const *extension = op->extensions; *extension; extension++)
        is_known = is_known || has_extension(path, *extension);
    if (!is_known)
        return GT_FAIL(error, GT_INVALID, "-o %s: the name must end in one of: %s", path,
                       formats.list);
    const gt_axis *axis = NULL;
    for (int i = 0; (axis = gt_case_axis(spec, i)); i++) {
        if (!gt_case_is_file(spec, axis->name)) continue;
        const array_source input = source_parse(gt_case_text(spec, axis->name));
        GT_TRY(protect_input(call, input.path, error));
    }
    if (has_extension(path, ".mat")) GT_TRY(matio_load(&(matio){0}, error)); /* before the work */
    return output_make_way(path, error);
}

static gt_status order_from_table(const invocation *call, const char *path, job *j,
                                  gt_error *error) {
    const sweep_case *item = &j->work.cases.items[0];
    gt_table *table = NULL;
    GT_TRY(open_table(call, path, &j->work.worker.environment, &table, error));

    gt_pick picks[MOST_PICKS];
    const int count = gt_table_lookup(table, item->spec, &item->features, picks, MOST_PICKS);
    if (count == 0)
        fprintf(stderr, "%s has no entry like this case, so the safe default comes first.\n", path);
    else if (strcmp(picks->entry, item->key) != 0)
        fprintf(stderr, "The nearest entry in %s is '%s'.\n", path, picks->entry);
    for (int i = 0; i < count; i++) {
        char name[GT_CANDIDATE_NAME_SIZE];
        gt_candidate_name(&picks[i].candidate, name);
        space_list_add(&j->order, call->registry, item->group->op, name);
    }
    gt_table_free(table);
    return GT_OK;
}

static gt_status choose_order(const invocation *call, job *j, gt_error *error) {
    const char *named = option(call, "variant"), *table = option(call, "table");
    if (named && table) return GT_FAIL(error, GT_INVALID, "give --variant or --table, not both");
    if (named) GT_TRY(pattern_check(call->registry, j->work.groups.items->op, named, error));
    if (table) GT_TRY(order_from_table(call, table, j, error));
    const size_t picks = j->order.count;
    GT_TRY(workload_add_spaces(call, &j->work, j->work.cases.items, named ? named : "*", &j->order,
                               error));
    space_list_sort(&j->order, picks, j->work.cases.items);
    return GT_OK;
}

/* Says why one gave no answer, unless the one before has just said the same. */
static void explain(const trial_list *tried, size_t index) {
    const trial *t = tried->items[index];
    if (!t->reason || (index > 0 && strcmp(tried->items[index - 1]->reason, t->reason) == 0))
        return;
    fprintf(stderr, "%s %s: %s\n", t->cause == CAUSE_NO_GPU ? "GPU variants" : t->name,
            outcome_name(t->status), t->reason);
}

static gt_status deliver(const invocation *call, job *j, const trial *t, gt_error *error) {
    reply got;
    GT_TRY(session_request(&j->work.worker, ASK_WRITE, option(call, "output"), &got, error));
    printf("%s: %s passed the check, with error %.2g against a tolerance of %.2g",
           j->work.cases.items[0].label, t->name, t->verdict.error, t->verdict.tolerance);
    for (int i = 0; i < t->verdict.metrics.count; i++)
        printf(", %s=%g", t->verdict.metrics.items[i].name, t->verdict.metrics.items[i].value);
    if (t->verdict.remark[0]) printf("\n%s", t->verdict.remark);
    printf("\nAnswer: %s\n", option(call, "output"));
    if (t->verdict.warning[0]) fprintf(stderr, "Warning: %s\n", t->verdict.warning);
    return GT_OK;
}

static gt_status try_in_order(const invocation *call, job *j, gt_error *error) {
    const sweep_case *item = j->work.cases.items;
    const step_context on = {&j->work.worker, j->work.settings.timeout ? j->work.settings.timeout
                                                                       : DEFAULT_TIMEOUT_S};
    trial *passed = NULL;
    j->progress = heartbeat_start();
    on.session->on_wait = &j->progress.watcher;
    session_set_case(on.session, item->spec, item->label, settings_seed(&j->work.settings));
    for (size_t i = 0, told = 0; i < j->order.count && !passed; i++) {
        GT_TRY(find_first_correct(&on, &j->order.items[i], &j->trials, &passed, error));
        for (; told < j->trials.count; told++) explain(&j->trials, told);
    }
    for (size_t i = 0; i < j->trials.count && !passed; i++) {
        trial *t = j->trials.items[i];
        if (t->cause != CAUSE_HOPELESS) continue;
        fprintf(stderr, "No other variant is left, so %s gets all its iterations.\n", t->name);
        GT_TRY(try_to_the_end(&on, t, error));
        explain(&j->trials, i);
        if (t->status == OUTCOME_OK) passed = t;
    }
    if (passed) return deliver(call, j, passed, error);
    return GT_FAIL(error, GT_WRONG, "no variant gave a correct answer, so %s was not written",
                   option(call, "output"));
}

static gt_status carry_out(const invocation *call, job *j, gt_error *error) {
    if (call->word_count == 0 || !option(call, "output"))
        return GT_FAIL(error, GT_INVALID, "run needs an operation and -o FILE, as in: %s",
                       call->command->example);
    GT_TRY(workload_read(call, ONE_CASE, &j->work, error));
    GT_TRY(workload_start(call, &j->work, error));
    GT_TRY(choose_order(call, j, error));
    GT_TRY(check_output(call, j->work.cases.items[0].spec, error));
    return try_in_order(call, j, error);
}

static gt_status run(const invocation *call, gt_error *error) {
    job j = {0};
    const gt_status status = carry_out(call, &j, error);
    workload_close(&j.work);
    trials_clear(&j.trials);
    free(j.order.items);
    return status;
}

const command run_command = {
    .name = "run",
    .summary = "compute, check and write one answer",
    .usage = "gputune run OP [AXIS=VALUE...] -o FILE [OPTION...]",
    .details = "Writes the first answer that passes the check. It starts from the table's winner, "
               "or with no table\n"
               "from a safe default, and tries the next variant whenever one fails.",
    .example = "gputune run solve matrix=A.mtx rhs=b.mtx -o x.mtx",
    .options =
        {
            {"output", "FILE", "where to write the answer; the extension gives the format", 'o'},
            {"variant", "NAME",
             "only this; NAME:tile=16 pins a parameter, and winner is the database's", 0},
            {"table", "FILE", "a tuning table in JSON", 0},
            DATABASE_OPTION,
            {"timeout", "TIME", "give up on a variant after this long (default: 10m)", 0},
            SEED_OPTION,
            DEVICE_OPTION,
            PLUGIN_OPTION,
        },
    .run = run,
};

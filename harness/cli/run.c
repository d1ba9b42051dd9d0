#include "harness/cli/command.h"

#include "harness/config/values.h"
#include "harness/core/text.h"
#include "harness/race/steps.h"
#include "harness/store/results.h"
#include "harness/sweep/sweep.h"
#include "harness/table/lookup.h"
#include "harness/util/output.h"

#include <stdlib.h>
#include <string.h>

static const double DEFAULT_TIMEOUT_S = 600;

typedef struct job {
    settings settings;
    groups groups;
    session worker;
    cases cases;
    strings order; /* patterns, the most promising first */
    entrants field;
} job;

static gt_status check_output(const invocation *call, const gt_case *spec, gt_error *error) {
    const char *path = option(call, "output");
    const gt_op *op = gt_case_op(spec);
    if (!op->write)
        return GT_FAIL(error, GT_INVALID, "%s has no way to write its answer", op->name);
    gt_text_options formats = {.given = ""};
    gt_text_offer_all(&formats, op->extensions);
    bool is_known = same_file(path, "/dev/null");
    for (const char *const *extension = op->extensions; *extension; extension++)
        is_known = is_known || has_extension(path, *extension);
    if (!is_known)
        return GT_FAIL(error, GT_INVALID, "-o %s: the name must end in one of: %s", path,
                       formats.list);
    const gt_axis *axis = NULL;
    for (int i = 0; (axis = gt_case_axis(spec, i)); i++)
        if (gt_case_is_file(spec, axis->name))
            GT_TRY(protect_input(call, gt_case_text(spec, axis->name), error));
    return output_make_way(path, error);
}

static gt_status order_from_database(const invocation *call, job *j, gt_error *error) {
    store *db = NULL;
    case_results known = {0};
    GT_TRY(store_open(database_option(call), false, &db, error));
    gt_status status = store_close(
        db, results_of_case(db, j->worker.environment.device, j->cases.items[0].key, &known, error),
        error);
    if (results_winner(&known))
        strings_add(&j->order, results_winner(&known)->name);
    else if (status == GT_OK)
        status = GT_FAIL(error, GT_INVALID, "%s has no winner for this case on %s; sweep it first",
                         database_option(call), j->worker.environment.device);
    case_results_clear(&known);
    return status;
}

static gt_status order_from_table(const char *path, job *j, gt_error *error) {
    advice found = {0};
    const gt_status status = table_lookup(path, &j->cases.items[0], &found, error);
    if (status == GT_OK) {
        if (strcmp(found.device, j->worker.environment.device) != 0)
            fprintf(stderr, "%s is for %s, and this is %s.\n", path, found.device,
                    j->worker.environment.device);
        if (!found.key)
            fprintf(stderr, "%s has no entry like this case, so the safe default comes first.\n",
                    path);
        else if (strcmp(found.key, j->cases.items[0].key) != 0)
            fprintf(stderr, "The nearest entry in %s is '%s'.\n", path, found.key);
    }
    for (size_t i = 0; i < found.candidates.count; i++)
        strings_add(&j->order, found.candidates.items[i]);
    advice_clear(&found);
    return status;
}

static gt_status choose_order(const invocation *call, job *j, gt_error *error) {
    const char *named = option(call, "variant"), *table = option(call, "table");
    if (named && table) return GT_FAIL(error, GT_INVALID, "give --variant or --table, not both");
    if (named && strcmp(named, "winner") == 0) return order_from_database(call, j, error);
    gt_candidate found;
    if (named)
        GT_TRY(gt_registry_find_candidate(call->registry, j->groups.items[0].op, named, &found,
                                          error));
    if (table) GT_TRY(order_from_table(table, j, error));
    strings_add(&j->order, named ? named : "*");
    return GT_OK;
}

/* Says why a candidate gave no answer, unless another has just said the same. */
static void explain(const entrant *e, const entrant **last) {
    if (*last && strcmp((*last)->reason, e->reason) == 0) return;
    fprintf(stderr, "%s %s: %s\n", e->status == OUTCOME_SKIPPED ? "GPU variants" : e->name,
            outcome_name(e->status), e->reason);
    *last = e;
}

static gt_status deliver(const invocation *call, job *j, const entrant *e, gt_error *error) {
    reply got;
    GT_TRY(session_request(&j->worker, ASK_WRITE, option(call, "output"), &got, error));
    printf("%s: %s passed the check, with error %.2g against a tolerance of %.2g",
           j->cases.items[0].label, e->name, e->verdict.error, e->verdict.tolerance);
    for (int i = 0; i < e->verdict.metrics.count; i++)
        printf(", %s=%g", e->verdict.metrics.items[i].name, e->verdict.metrics.items[i].value);
    if (e->verdict.remark[0]) printf("\n%s", e->verdict.remark);
    printf("\nAnswer: %s\n", option(call, "output"));
    if (e->verdict.warning[0]) fprintf(stderr, "Warning: %s\n", e->verdict.warning);
    return GT_OK;
}

static gt_status try_in_order(const invocation *call, job *j, gt_error *error) {
    const track on = {.session = &j->worker,
                      .timeout = j->settings.timeout ? j->settings.timeout : DEFAULT_TIMEOUT_S};
    const entrant *last = NULL;
    session_set_case(&j->worker, j->cases.items[0].spec,
                     j->settings.has_seed ? j->settings.seed : DEFAULT_SEED);
    entrants_list(&j->field, call->registry, j->groups.items[0].op);
    for (size_t pattern = 0; pattern < j->order.count; pattern++) {
        for (size_t i = 0; i < j->field.count; i++) {
            entrant *e = &j->field.items[i];
            if (e->status != OUTCOME_OK || !entrant_is_named(e, &j->order.items[pattern], 1))
                continue;
            GT_TRY(step_qualify(&on, e, error));
            if (e->status == OUTCOME_OK) return deliver(call, j, e, error);
            explain(e, &last);
        }
    }
    return GT_FAIL(error, GT_WRONG, "no variant gave a correct answer, so %s was not written",
                   option(call, "output"));
}

static gt_status carry_out(const invocation *call, job *j, gt_error *error) {
    int device = -1;
    if (call->word_count == 0 || !option(call, "output"))
        return GT_FAIL(error, GT_INVALID, "run needs an operation and -o FILE, as in: %s",
                       call->command->example);
    if (option(call, "seed"))
        GT_TRY(settings_set(&j->settings, "seed", option(call, "seed"), error));
    if (option(call, "timeout"))
        GT_TRY(settings_set(&j->settings, "timeout", option(call, "timeout"), error));
    GT_TRY(device_option(call, &device, error));
    GT_TRY(groups_from_words(call->registry, call->words, call->word_count, &j->groups, error));
    const group *given = &j->groups.items[0];
    for (size_t i = 0; i < given->axis_count; i++)
        if (given->axes[i].values.count > 1)
            return GT_FAIL(error, GT_INVALID,
                           "run takes one value for %s; `gputune sweep` takes several",
                           given->axes[i].axis->name);
    GT_TRY(session_open(&j->worker, device, error));
    GT_TRY(cases_expand(&j->groups, j->worker.environment.has_gpu, &j->cases, error));
    GT_TRY(choose_order(call, j, error));
    GT_TRY(check_output(call, j->cases.items[0].spec, error));
    return try_in_order(call, j, error);
}

static gt_status run(const invocation *call, gt_error *error) {
    job j = {0};
    const gt_status status = carry_out(call, &j, error);
    session_close(&j.worker);
    entrants_clear(&j.field);
    strings_clear(&j.order);
    cases_clear(&j.cases);
    groups_clear(&j.groups);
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
        },
    .run = run,
};

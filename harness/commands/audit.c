#include "harness/commands/open_table.h"
#include "harness/commands/workload.h"

#include "harness/definitions/cases/between.h"
#include "harness/definitions/config/values.h"
#include "harness/drivers/sweep/sweep.h"
#include "harness/library/dispatch/order.h"
#include "harness/library/dispatch/read.h"
#include "harness/util/clock.h"
#include "harness/util/interrupt.h"
#include "harness/util/units.h"
#include "harness/worker/profiler.h"

#include <math.h>

#define AUDIT_DATABASE "results/audit.db"

typedef struct job {
    sweep_options options;
    int64_t wanted, within_percent;
    json_t *document;
    gt_table *table;
    workload work;
    store *db;
} job;

typedef struct tally {
    size_t count, wrong;
    double sum_of_logs, worst;
} tally;

static void add_to(tally *sum, double ratio) {
    sum->count++;
    sum->sum_of_logs += log(ratio);
    sum->worst = fmax(sum->worst, ratio);
}

static double mean_of(const tally *sum) { return exp(sum->sum_of_logs / (double)sum->count); }

/* What a tuned plan would end up running. It goes past a candidate that declines or reports its own
 * failure. NULL if that is none, or one that --variants has left out. */
static const result *outcome_of_pick(const invocation *call, const job *j, const sweep_case *item,
                                     const case_results *measured) {
    pick_order order;
    order_start(&order, call->registry, j->table, item->spec, &item->features);
    for (const gt_pick *pick = NULL; (pick = order_next(&order));) {
        char name[GT_CANDIDATE_NAME_SIZE];
        gt_candidate_name(&pick->candidate, name);
        const result *row = results_named(measured, name);
        if (!row && j->options.settings.variants.count) return NULL;
        if (!row || row->cause == CAUSE_NO_GPU || outcome_named(row->status) == OUTCOME_DECLINED)
            continue;
        if (outcome_named(row->status) != OUTCOME_FAILED) return row;
        printf("%s: %s failed, so a plan falls back\n", item->label, name);
        order_thin(&order);
    }
    return NULL;
}

static const result *fastest(const case_results *measured) {
    const result *best = results_winner(measured);
    for (const result *row = measured->rows; best && row < measured->rows + measured->count; row++)
        if (result_is_sound(row) && row->score_s < best->score_s) best = row;
    return best;
}

static void judge(const invocation *call, const job *j, const sweep_case *item,
                  const case_results *measured, tally *own, tally *all) {
    const result *best = fastest(measured),
                 *pick = best ? outcome_of_pick(call, j, item, measured) : NULL;
    if (!best) {
        printf("%s: no candidate has a time, so it is left out\n", item->label);
    } else if (!pick || !(pick->ok || pick->limit_s > 0)) {
        printf("%s: the pick is %s\n", item->label,
               pick ? pick->status : "missing, or was not raced");
        all->wrong++;
    } else {
        const double ratio = (pick->ok ? pick->score_s : pick->limit_s) / best->score_s;
        printf("%s: %s%.3f  %s", item->label, pick->ok ? "" : "over ", ratio, pick->name);
        if (pick != best) printf("  (best: %s)", best->name);
        putchar('\n');
        add_to(own, ratio);
        add_to(all, ratio);
    }
}

static void write_tally(const char *name, const tally *sum) {
    if (sum->count)
        printf("== %s: %zu size%s, geometric mean %.3f of the best time, worst %.2f\n\n", name,
               sum->count, plural((double)sum->count), mean_of(sum), sum->worst);
}

static gt_status judge_all(const invocation *call, job *j, gt_status swept, gt_error *error) {
    tally all = {0}, own = {0};
    GT_TRY(store_open(j->options.database, false, &j->db, error));
    for (const sweep_case *item = j->work.cases.items, *end = item + j->work.cases.count;
         item < end; item++) {
        case_results measured = {0};
        const gt_status status =
            results_of_case(j->db, j->work.worker.environment.device, item->key, &measured, error);
        if (status == GT_OK) judge(call, j, item, &measured, &own, &all);
        case_results_clear(&measured);
        GT_TRY(status);
        if (item + 1 < end && item[1].group == item->group) continue;
        write_tally(item->group->op->name, &own);
        own = (tally){0};
    }
    write_tally("all", &all);
    if (all.wrong)
        return GT_FAIL(error, GT_WRONG, "the table gives no correct answer at %zu size%s",
                       all.wrong, plural((double)all.wrong));
    if (all.count == 0 && swept == GT_OK)
        return GT_FAIL(error, GT_INVALID,
                       "every candidate was skipped, so there is nothing to audit");
    if (all.count == 0) return GT_FAIL(error, GT_WRONG, "no size has a correct candidate");
    if (mean_of(&all) <= 1 + (double)j->within_percent / 100) return GT_OK;
    return GT_FAIL(
        error, GT_WRONG,
        "the picks take %.1f%% longer than the best; sweep more sizes, or use sweep --refine",
        100 * (mean_of(&all) - 1));
}

static gt_status read_options(const invocation *call, job *j, gt_error *error) {
    j->options = (sweep_options){.database = option_or(call, "db", AUDIT_DATABASE),
                                 .command = call->line,
                                 .began = clock_now(),
                                 .budget = INFINITY};
    if (call->word_count == 0)
        return GT_FAIL(error, GT_INVALID, "audit needs a table, as in: %s", call->command->example);
    GT_TRY(values_whole("--cases", option_or(call, "cases", "100"), MOST_CASES, &j->wanted, error));
    GT_TRY(values_whole("--within", option_or(call, "within", "5"), 1000000, &j->within_percent,
                        error));
    return settings_options(call, &j->options.settings, error);
}

static gt_status carry_out(const invocation *call, job *j, gt_error *error) {
    workload *work = &j->work;
    GT_TRY(read_options(call, j, error));
    GT_TRY(operation_words(call, 1, &work->groups, error));
    GT_TRY(patterns_check(call->registry, &j->options.settings.variants, &work->groups, error));
    if (profiler_variable())
        return GT_FAIL(error, GT_INVALID,
                       "a profiler is attached (%s is set), which would spoil the times",
                       profiler_variable());
    GT_TRY(device_option(call, &work->device, error));
    GT_TRY(table_parse(call->words[0], &j->document, error));
    GT_TRY(session_open(&work->worker, work->device, &call->plugins, error));
    GT_TRY(open_table(call, call->words[0], &work->worker.environment, &j->table, error));
    work->cases.plugins = &call->plugins;
    work->cases.has_gpu = work->worker.environment.has_gpu;
    GT_TRY(cases_between(j->document, (size_t)j->wanted,
                         (uint64_t)settings_seed(&j->options.settings), &work->groups, &work->cases,
                         error));
    if (work->cases.count == 0)
        return GT_FAIL(error, GT_INVALID,
                       "%s: no size lies between its entries, leaving out those of files and of "
                       "absent plugins",
                       call->words[0]);
    interrupt_catch();
    const gt_status swept =
        sweep_run(call->registry, &work->worker, &work->cases, &j->options, error);
    if (swept != GT_OK && swept != GT_WRONG) return swept;
    return judge_all(call, j, swept, error);
}

static gt_status run(const invocation *call, gt_error *error) {
    job j = {0};
    gt_status status = carry_out(call, &j, error);
    status = store_close(j.db, status, error);
    workload_close(&j.work);
    strings_clear(&j.options.settings.variants);
    gt_table_free(j.table);
    json_decref(j.document);
    return status;
}

const command audit_command = {
    .name = "audit",
    .summary = "hold a table's picks against the best, at sizes that it lacks",
    .usage = "gputune audit TABLE.json [OP...] [OPTION...]",
    .details =
        "Draws sizes between the table's entries, races every candidate on them, and gives "
        "the time of\nthe table's pick over the best time. With no OP, it takes every operation.",
    .example = "gputune audit results/tuning.json",
    .options =
        {
            {"cases", "N", "how many sizes, shared among the operations (default: 100)", 0},
            {"within", "PERCENT",
             "exit with 1 if the geometric mean is further from the best (default: 5)", 0},
            {"db", "FILE", "where the races are stored (default: " AUDIT_DATABASE ")", 0},
            {"variants", "GLOB,...", "race only these, which must include the picks", 0},
            TIMEOUT_OPTION,
            {"seed", "N", "for the sizes and the inputs (default: 1)", 0},
            DEVICE_OPTION,
            PLUGIN_OPTION,
        },
    .run = run,
};

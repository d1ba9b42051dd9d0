#include "harness/cli/command.h"

#include "harness/config/config.h"
#include "harness/config/values.h"
#include "harness/sweep/sweep.h"
#include "harness/util/clock.h"
#include "harness/util/interrupt.h"
#include "harness/util/units.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum { MOST_REFINEMENTS = 30 };

typedef struct job {
    sweep_options options;
    groups groups;
    session worker;
    cases cases;
} job;

static gt_status read_options(const invocation *call, sweep_options *out, gt_error *error) {
    *out = (sweep_options){.database = database_option(call),
                           .command = call->line,
                           .began = clock_now(),
                           .budget = INFINITY,
                           .fresh = option(call, "fresh") != NULL,
                           .exhaustive = option(call, "exhaustive") != NULL};
    GT_TRY(settings_options(call, &out->settings, error));
    if (option(call, "budget"))
        GT_TRY(values_duration("budget", option(call, "budget"), &out->budget, error));
    return option(call, "refine") ? values_whole("refine", option(call, "refine"), MOST_REFINEMENTS,
                                                 &out->refinements, error)
                                  : GT_OK;
}

static gt_status read_groups(const invocation *call, groups *out, gt_error *error) {
    if (call->word_count == 0)
        return GT_FAIL(error, GT_INVALID, "sweep needs a config file or an operation, as in: %s",
                       call->command->example);
    const char *first = call->words[0];
    const gt_op *op = NULL;
    const bool is_config = gt_registry_find_op(call->registry, first, &op, NULL) != GT_OK &&
                           (strpbrk(first, "./") || access(first, F_OK) == 0);
    if (!is_config)
        return groups_from_words(call->registry, call->words, call->word_count, out, error);
    if (call->word_count > 1)
        return GT_FAIL(error, GT_INVALID, "'%s' cannot follow a config; put it in a section of %s",
                       call->words[1], first);
    return config_read(call->registry, first, out, error);
}

/* A pattern that names nothing in any of the sweep's operations is a mistake. */
static gt_status check_patterns(const gt_registry *registry, const strings *patterns,
                                const groups *within, gt_error *error) {
    for (size_t i = 0; i < patterns->count; i++) {
        gt_status status = GT_INVALID;
        for (size_t g = 0; g < within->count && status != GT_OK; g++)
            status = pattern_check(registry, within->items[g].op, patterns->items[i], error);
        GT_TRY(status);
    }
    return GT_OK;
}

static gt_status carry_out(const invocation *call, job *j, gt_error *error) {
    int device = -1;
    GT_TRY(read_options(call, &j->options, error));
    GT_TRY(device_option(call, &device, error));
    GT_TRY(read_groups(call, &j->groups, error));
    GT_TRY(check_patterns(call->registry, &j->options.settings.variants, &j->groups, error));
    GT_TRY(session_open(&j->worker, device, &call->plugins, error));
    GT_TRY(cases_expand(&j->groups, j->worker.environment.stack.has_gpu, &j->cases, error));
    if (option(call, "dry-run")) {
        sweep_preview(call->registry, &j->cases, &j->options);
        return GT_OK;
    }
    size_t bad_news = 0;
    interrupt_catch();
    GT_TRY(sweep_run(call->registry, &j->worker, &j->cases, &j->options, &bad_news, error));
    return bad_news ? GT_FAIL(error, GT_WRONG, "no candidate is correct in %zu case%s", bad_news,
                              plural((double)bad_news))
                    : GT_OK;
}

static gt_status run(const invocation *call, gt_error *error) {
    job j = {0};
    const gt_status status = carry_out(call, &j, error);
    session_close(&j.worker);
    cases_clear(&j.cases);
    groups_clear(&j.groups);
    strings_clear(&j.options.settings.variants);
    return status;
}

const command sweep_command = {
    .name = "sweep",
    .summary = "race the variants over a grid of cases, and store the results",
    .usage = "gputune sweep CONFIG.ini [OPTION...]\n       gputune sweep OP [AXIS=VALUES...] "
             "[OPTION...]",
    .details = "Checks and times every candidate on every case, and prints the winners. A case "
               "that the database\n"
               "already holds is not measured again. Values are lists and ranges: n=16,32,80, "
               "n=8..128:+8,\n"
               "batch=1..4096:x4.",
    .example = "gputune sweep gemm n=80 batch=1..4096:x4 dtype=c64",
    .options =
        {
            DATABASE_OPTION,
            {"variants", "GLOB,...",
             "only these; NAME:tile=16 pins a parameter, and winner is the case's winner", 0},
            {"budget", "TIME", "spread this much time, such as 90s, over the cases", 0},
            {"fresh", NULL, "measure again what the database holds; nothing is deleted", 0},
            {"search", "N",
             "try at most this many candidates of a variant; a larger space is searched (default: "
             "256)",
             0},
            {"refine", "ROUNDS",
             "add a size between neighbours whose winners differ, this many times over", 0},
            {"exhaustive", NULL, "no racing: give every candidate 0.5 s and 10 samples", 0},
            {"timeout", "TIME", "stop a candidate whose step takes longer (default: 30s)", 0},
            {"power", "all|long",
             "whose power to measure: every GPU candidate's, or only long runs' (default)", 0},
            SEED_OPTION,
            DEVICE_OPTION,
            PLUGIN_OPTION,
            {"dry-run", NULL, "list the cases and count their candidates", 0},
        },
    .run = run,
};

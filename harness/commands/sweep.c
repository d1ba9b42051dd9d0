#include "harness/commands/logged.h"

#include "harness/definitions/config/values.h"
#include "harness/drivers/sweep/multi_gpu.h"
#include "harness/outputs/table/formats.h"
#include "harness/util/interrupt.h"
#include "harness/worker/profiler.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_REFINEMENTS = 30 };

static gt_status read_options(const invocation *call, sweep_options *out, gt_error *error) {
    GT_TRY(sweep_options_start(call, out, error));
    out->database = database_option(call);
    const char *cutoff = option(call, "cutoff");
    if (cutoff) GT_TRY(values_duration("cutoff", cutoff, &out->cutoff_s, error));
    out->exhaustive = cutoff || option(call, "exhaustive");
    out->write_winners = table_write_winners;
    return option(call, "refine") ? values_whole("refine", option(call, "refine"), MOST_REFINEMENTS,
                                                 &out->refinements, error)
                                  : GT_OK;
}

static gt_status read_shard(const char *text, shard *out, gt_error *error) {
    char *index = xstrdup(text), *slash = strchr(index, '/');
    if (slash) *slash = '\0';
    const bool is_valid = slash &&
                          values_whole("", index, MOST_CASES, &out->index, NULL) == GT_OK &&
                          values_whole("", slash + 1, MOST_CASES, &out->count, NULL) == GT_OK &&
                          out->index < out->count;
    free(index);
    return is_valid
               ? GT_OK
               : GT_FAIL(error, GT_INVALID,
                         "--shard %s: it must be I/N with I from 0 to N - 1, such as 0/4", text);
}

static gt_status carry_out(const invocation *call, workload *work, logged_calls *log,
                           gt_error *error) {
    sweep_options options;
    shard part = {0, 1};
    GT_TRY(read_options(call, &options, error));
    if (option(call, "shard")) GT_TRY(read_shard(option(call, "shard"), &part, error));
    if (part.count > 1 && options.refinements)
        return GT_FAIL(error, GT_INVALID,
                       "--refine needs a case's neighbours, which are in other shards; merge the "
                       "shards, and then refine on that database");
    work->on_all_devices = strcasecmp(option_or(call, "device", ""), "all") == 0;
    work->is_dry_run = option(call, "dry-run") != NULL;
    GT_TRY(workload_read(call, MANY_CASES, work, error));
    if (option(call, "log")) GT_TRY(logged_read(call, work, log, error));
    GT_TRY(workload_start(call, work, error));
    GT_TRY(cases_keep_shard(&work->cases, part, error));
    options.settings = work->settings;
    if (work->is_dry_run) return sweep_preview(call->registry, &work->cases, &options, error);
    if (profiler_forbids_storing()) options.database = NULL;
    interrupt_catch();
    const gt_status swept = (work->on_all_devices ? multi_gpu_run : sweep_run)(
        call->registry, &work->worker, &work->cases, &options, error);
    if (log->count && (swept == GT_OK || swept == GT_WRONG))
        GT_TRY(logged_write_savings(call, work, log, error));
    return swept;
}

static gt_status run(const invocation *call, gt_error *error) {
    workload work = {0};
    logged_calls log = {0};
    const gt_status status = carry_out(call, &work, &log, error);
    logged_calls_clear(&log);
    workload_close(&work);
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
            VARIANTS_OPTION,
            BUDGET_OPTION,
            FRESH_OPTION,
            {"search", "N",
             "try at most this many candidates of a variant; a larger space is searched (default: "
             "256 of over 512)",
             0},
            {"refine", "ROUNDS",
             "add a size between neighbours whose winners differ, this many times over", 0},
            {"exhaustive", NULL, "no racing: each candidate tried gets 0.5 s and 10 samples", 0},
            {"cutoff", "TIME", "--exhaustive, for the candidates that take no longer than this", 0},
            TIMEOUT_OPTION,
            {"power", "all|long",
             "whose power to measure: every GPU candidate's, or only long runs' (default)", 0},
            SEED_OPTION,
            {"device", "N|all",
             "which GPU, counting from 0 (default: the first); or a worker for each", 0},
            {"shard", "I/N", "only part I of N parts of the cases, counting from 0", 0},
            {"log", "FILE",
             "for matmul: the products in a cuBLASLt log, and the time that tuning saves", 0},
            PLUGIN_OPTION,
            {"dry-run", NULL,
             "list the cases, count their candidates, and check that a config's variants compile",
             0},
        },
    .takes_config = true,
    .run = run,
};

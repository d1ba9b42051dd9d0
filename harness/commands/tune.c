#include "harness/commands/workload.h"

#include "harness/definitions/config/config.h"
#include "harness/library/core/embed.h"
#include "harness/library/dispatch/default_table.h"
#include "harness/outputs/table/formats.h"
#include "harness/util/interrupt.h"

EMBED(full_config, "configs/full.ini");

static gt_status choose_operations(const invocation *call, strings *out, gt_error *error) {
    groups chosen = {0};
    const gt_status status = operation_words(call, 0, &chosen, error);
    for (size_t i = 0; i < chosen.count; i++) strings_add(out, chosen.items[i].op->name);
    groups_clear(&chosen);
    GT_TRY(status);
    return out->count ? GT_OK
                      : GT_FAIL(error, GT_INVALID,
                                "this build has no built-in operations; use `gputune sweep` for "
                                "your own");
}

static gt_status write_text(FILE *file, const void *text, gt_error *error) {
    return fputs(text, file) >= 0 ? GT_OK : GT_FAIL(error, GT_FAILED, "cannot write the config");
}

/* The config is left beside the tables, to show what they cover. */
static gt_status read_cases(const invocation *call, const char *config, groups *out,
                            gt_error *error) {
    strings operations = {0};
    gt_status status = choose_operations(call, &operations, error);
    if (status == GT_OK) status = output_write(config, write_text, full_config, error);
    if (status == GT_OK) status = config_read_only(call->registry, config, &operations, out, error);
    strings_clear(&operations);
    return status;
}

static gt_status write_table(const char *database, const char *model, const char *path,
                             gt_error *error) {
    all_results all = {0};
    const device_results *device = NULL;
    gt_status status = results_load(database, &all, error);
    if (status == GT_OK) status = results_choose_device(&all, model, "tune", &device, error);
    if (status == GT_OK) status = output_write(path, table_write_json, device, error);
    all_results_clear(&all);
    if (status == GT_OK)
        fprintf(stderr, "Results: %s\nThe library and Python now use this table on %s: %s\n",
                database, model, path);
    return status;
}

static gt_status tune(const invocation *call, workload *work, gt_error *error) {
    char config[PATH_MAX], database[PATH_MAX], table[PATH_MAX];
    sweep_options options;
    GT_TRY(sweep_options_start(call, &options, error));
    GT_TRY(settings_options(call, &work->settings, error));
    GT_TRY(device_option(call, &work->device, error));
    if (!user_cache_path("tables/full", ".ini", config) ||
        !user_cache_path("tables/results", ".db", database))
        return GT_FAIL(error, GT_INVALID, "there is no folder for the table: set GPUTUNE_CACHE");
    GT_TRY(read_cases(call, config, &work->groups, error));
    GT_TRY(workload_start(call, work, error));
    const char *model = work->worker.environment.device;
    if (!own_table_path(model, table))
        return GT_FAIL(error, GT_INVALID, "the cache's path is too long: set GPUTUNE_CACHE");
    options.database = option_or(call, "db", database);
    options.settings = work->settings;
    interrupt_catch();
    /* A case with no correct candidate has no entry, and the others still make a table. */
    const gt_status swept = sweep_run(call->registry, &work->worker, &work->cases, &options, error);
    if (swept == GT_OK || swept == GT_WRONG)
        GT_TRY(write_table(options.database, model, table, error));
    return swept;
}

static gt_status run(const invocation *call, gt_error *error) {
    workload work = {0};
    const gt_status status = tune(call, &work, error);
    workload_close(&work);
    return status;
}

const command tune_command = {
    .name = "tune",
    .summary = "make this device's own table, which the library then finds by itself",
    .usage = "gputune tune [OP...] [OPTION...]",
    .details =
        "Sweeps the usual sizes of these built-in operations, or of all, and keeps the table "
        "in your cache.\nIt serves wherever no table is named. After an interruption, the "
        "same command goes on.",
    .example = "gputune tune gemm inverse",
    .options =
        {
            {"db", "FILE", "the database (default: tables/results.db in the cache)", 0},
            BUDGET_OPTION,
            FRESH_OPTION,
            TIMEOUT_OPTION,
            DEVICE_OPTION,
        },
    .run = run,
};

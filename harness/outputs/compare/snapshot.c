#include "harness/outputs/compare/snapshot.h"

#include "harness/library/core/embed.h"
#include "harness/util/text_table.h"

#include <stdlib.h>
#include <unistd.h>

EMBED(snapshot_sql, "harness/outputs/compare/snapshot.sql");

char *snapshot_path(const char *source) {
    const char *colon = strrchr(source, ':');
    return !colon || access(source, F_OK) == 0 ? xstrdup(source)
                                               : xformat("%.*s", (int)(colon - source), source);
}

static void take_reading(sqlite3_stmt *row, void *context) {
    enum {
        KEY,
        LABEL,
        NAME,
        KIND,
        STATUS,
        REASON,
        SCORE,
        LOW,
        HIGH,
        SAMPLES,
        WINNER,
        LIMIT,
        CODE,
        SHARE_OF_HOST,
        PACE,
        CAUSE
    };
    snapshot *s = context;
    char *kind = store_text(row, KIND), *status = store_text(row, STATUS);
    *PUSH(s->rows, s->count) =
        (reading){.key = store_text(row, KEY),
                  .label = store_text(row, LABEL),
                  .name = store_text(row, NAME),
                  .reason = store_text(row, REASON),
                  .code = store_text(row, CODE),
                  .status = outcome_named(status),
                  .score = {(size_t)sqlite3_column_int64(row, SAMPLES), store_real(row, SCORE),
                            store_real(row, LOW), store_real(row, HIGH)},
                  .limit_s = store_real(row, LIMIT),
                  .host_share = store_real(row, SHARE_OF_HOST),
                  .host_pace_s = store_real(row, PACE),
                  .cause = cause_named((const char *)sqlite3_column_text(row, CAUSE)),
                  .on_cpu = strcmp(kind, gt_kind_name(GT_CPU)) == 0,
                  .winner = sqlite3_column_int(row, WINNER)};
    free(kind);
    free(status);
}

enum { RUN_ID, RUN_DEVICE, RUN_PURPOSE, RUN_DATE, RUN_COMMAND, RUN_CASES, RUN_COLUMNS };

static void take_run(sqlite3_stmt *row, void *context) {
    snapshot *s = context;
    s->device = store_text(row, RUN_DEVICE);
    s->date = store_text(row, RUN_DATE);
}

static gt_status load_run(store *db, const char *path, const char *number, snapshot *out,
                          gt_error *error) {
    out->run = strtoll(number, NULL, 10);
    GT_TRY(store_query(db, "snapshot_runs", VALUES(INT(out->run)), take_run, out, error));
    if (!out->device)
        return GT_FAIL(error, GT_INVALID,
                       "there is no run %.40s; `gputune compare --runs %s` lists them", number,
                       path);
    GT_TRY(results_values(db, "snapshot_facts", out->run, &out->facts, error));
    return store_query(db, "snapshot_of_run", VALUES(INT(out->run)), take_reading, out, error);
}

static gt_status load_device(store *db, all_results *all, const char *model, snapshot *out,
                             gt_error *error) {
    const device_results *device = NULL;
    GT_TRY(results_devices(db, all, error));
    if (all->count == 0)
        return GT_FAIL(
            error, GT_INVALID,
            "it holds no sweep; name a run as FILE:RUN, from `gputune compare --runs FILE`");
    GT_TRY(results_choose_device(all, model, "write FILE:MODEL", &device, error));
    out->device = xstrdup(device->name);
    out->date = xstrdup(device->swept_at);
    GT_TRY(results_values(db, "snapshot_facts", device->run_id, &out->facts, error));
    return store_query(db, "snapshot_of_device", VALUES(TEXT(device->name)), take_reading, out,
                       error);
}

static gt_status load(store *db, const char *path, const char *choice, snapshot *out,
                      gt_error *error) {
    all_results all = {0};
    store_learn(db, snapshot_sql);
    GT_TRY(store_run(db, "begin_deferred", NULL, NULL, error));
    const gt_status status = choice && !choice[strspn(choice, "0123456789")]
                                 ? load_run(db, path, choice, out, error)
                                 : load_device(db, &all, choice, out, error);
    all_results_clear(&all);
    return store_end(db, status == GT_INVALID ? GT_CONTEXT(error, status, "%s", path) : status,
                     error);
}

gt_status snapshot_load(const char *source, snapshot *out, gt_error *error) {
    char *path = snapshot_path(source);
    const char *rest = source + strlen(path);
    store *db = NULL;
    out->source = source;
    gt_status status = store_open(path, false, &db, error);
    if (status == GT_OK)
        status = store_close(db, load(db, path, rest[0] && rest[1] ? rest + 1 : NULL, out, error),
                             error);
    free(path);
    return status;
}

void snapshot_clear(snapshot *s) {
    for (size_t i = 0; i < s->count; i++) {
        const reading *row = &s->rows[i];
        FREE_EACH(row->key, row->label, row->name, row->reason, row->code);
    }
    FREE_EACH(s->rows, s->device, s->date);
    named_values_clear(&s->facts);
}

static void list_run(sqlite3_stmt *row, void *table) {
    char *cell[RUN_COLUMNS];
    for (int i = 0; i < RUN_COLUMNS; i++) cell[i] = store_text(row, i);
    TEXT_ROW(table, cell[RUN_ID], cell[RUN_DATE], cell[RUN_PURPOSE], cell[RUN_DEVICE],
             cell[RUN_CASES], cell[RUN_COMMAND]);
    for (int i = 0; i < RUN_COLUMNS; i++) free(cell[i]);
}

gt_status snapshot_write_runs(FILE *file, const char *path, gt_error *error) {
    store *db = NULL;
    GT_TRY(store_open(path, false, &db, error));
    text_table table = {"rlllrl", {0}};
    TEXT_ROW(&table, "run", "started", "purpose", "device", "cases", "command");
    store_learn(db, snapshot_sql);
    const gt_status status =
        store_query(db, "snapshot_runs", VALUES(TEXT(NULL)), list_run, &table, error);
    if (status == GT_OK) text_table_write_text(file, &table, 0);
    strings_clear(&table.cells);
    return store_close(db, status, error);
}

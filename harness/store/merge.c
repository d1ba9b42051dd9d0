#include "harness/store/merge.h"

#include "harness/library/core/embed.h"
#include "harness/util/units.h"

EMBED(merge_sql, "harness/store/merge.sql");

static gt_status copy_new(store *into, int64_t *races, gt_error *error) {
    GT_TRY(store_script(into, "merge_other", error));
    GT_TRY(store_run(into, "merged_races", NULL, races, error));
    return store_script(into, "forget_other", error);
}

gt_status merge_from(store *into, const char *path, int64_t *races, gt_error *error) {
    store_learn(into, merge_sql);
    store *other = NULL;
    GT_TRY(store_open(path, false, &other, error));
    GT_TRY(store_close(other, store_attach(into, other, error), error));
    /* "begin" would take the other database's write lock too. */
    GT_TRY(store_run(into, "begin_deferred", NULL, NULL, error));
    GT_TRY(store_end(into, copy_new(into, races, error), error));
    return store_run(into, "detach_other", NULL, NULL, error);
}

static void write_holding(sqlite3_stmt *row, void *file) {
    const int count = sqlite3_column_int(row, 1), stale = sqlite3_column_int(row, 2);
    fprintf(file, "%s: %d case%s", sqlite3_column_text(row, 0), count, plural(count));
    if (stale)
        fprintf(file,
                "; %d stale, since a later sweep had other code or software, and are to be swept "
                "again with that",
                stale);
    fputc('\n', file);
}

gt_status merge_write_holdings(FILE *file, store *db, gt_error *error) {
    store_learn(db, merge_sql);
    return store_query(db, "holdings", NULL, write_holding, file, error);
}

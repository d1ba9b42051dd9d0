#include "harness/store/store.h"

#include "harness/library/core/embed.h"
#include "harness/library/core/hash.h"
#include "harness/util/alloc.h"
#include "harness/util/cleanup_process.h"
#include "harness/util/output.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

EMBED(queries_sql, "harness/store/queries.sql");
EMBED(schema_1_sql, "harness/store/schema-1.sql");
EMBED(schema_2_sql, "harness/store/schema-2.sql");
EMBED(schema_3_sql, "harness/store/schema-3.sql");

/* migrations[i] takes a database from version i to version i + 1. */
static const char *const migrations[] = {schema_1_sql, schema_2_sql, schema_3_sql};

enum {
    VERSION = sizeof migrations / sizeof *migrations,
    APPLICATION_ID = 0x67707574, /* "gput" */
    BUSY_WAIT_MS = 120000        /* for another sweep's commit */
};

typedef struct statement {
    const char *name;
    sqlite3_stmt *prepared;
} statement;

struct store {
    sqlite3 *connection;
    char *path;
    bool is_foreign, is_embedded;
    bool is_copy;            /* in memory, of a file of an older version */
    cleanup_process cleaner; /* where it may write */
    const char **sources;    /* of statements, besides queries.sql */
    size_t source_count;
    statement *statements;
    size_t statement_count;
};

static gt_status checked(const store *db, int code, gt_error *error) {
    if (code == SQLITE_OK || code == SQLITE_DONE) return GT_OK;
    if (db->is_foreign) return GT_FAIL(error, GT_INVALID, "%s", sqlite3_errmsg(db->connection));
    if (code == SQLITE_NOTADB)
        return GT_FAIL(error, GT_INVALID, "%s is not a gputune database; name another file",
                       db->path);
    if (code == SQLITE_CORRUPT)
        return GT_FAIL(error, GT_INVALID, "%s is damaged, or was cut short; name another file",
                       db->path);
    if (code == SQLITE_FULL || code == SQLITE_IOERR)
        return GT_FAIL(
            error, GT_FAILED,
            "%s: %s; what was stored before is kept, and the same command goes on from there",
            db->path,
            code == SQLITE_FULL ? "the disk is full"
                                : "the disk failed, or is full or over a quota");
    return GT_FAIL(error, GT_FAILED, "%s: %s", db->path, sqlite3_errmsg(db->connection));
}

void store_learn(store *db, const char *statements) {
    for (size_t i = 0; i < db->source_count; i++)
        if (db->sources[i] == statements) return;
    *PUSH(db->sources, db->source_count) = statements;
}

static gt_status find_text(const store *db, const char *name, const char **out, gt_error *error) {
    char *heading = xformat("-- name: %s\n", name);
    *out = strstr(queries_sql, heading);
    for (size_t i = 0; i < db->source_count && !*out; i++) *out = strstr(db->sources[i], heading);
    free(heading);
    return *out ? GT_OK : GT_FAIL(error, GT_FAILED, "there is no statement named %s", name);
}

static gt_status find_statement(store *db, const char *name, sqlite3_stmt **out, gt_error *error) {
    for (size_t i = 0; i < db->statement_count; i++) {
        *out = db->statements[i].prepared;
        if (strcmp(db->statements[i].name, name) == 0) return GT_OK;
    }
    const char *text = NULL;
    GT_TRY(find_text(db, name, &text, error));
    GT_TRY(checked(db, sqlite3_prepare_v2(db->connection, text, -1, out, NULL), error));
    *PUSH(db->statements, db->statement_count) = (statement){name, *out};
    return GT_OK;
}

static int bind(sqlite3_stmt *prepared, int index, const store_value *value) {
    if (value->type == VALUE_INT) return sqlite3_bind_int64(prepared, index, value->integer);
    if (value->type == VALUE_TEXT)
        return sqlite3_bind_text(prepared, index, value->text, -1, SQLITE_STATIC);
    return isnan(value->real) ? sqlite3_bind_null(prepared, index)
                              : sqlite3_bind_double(prepared, index, value->real);
}

gt_status store_query(store *db, const char *name, const store_value *values, store_row *take,
                      void *context, gt_error *error) {
    sqlite3_stmt *prepared = NULL;
    GT_TRY(find_statement(db, name, &prepared, error));
    for (int i = 0; values && values[i].type != VALUE_END; i++)
        GT_TRY(checked(db, bind(prepared, i + 1, &values[i]), error));
    int code = SQLITE_OK;
    while ((code = sqlite3_step(prepared)) == SQLITE_ROW)
        if (take) take(prepared, context);
    const gt_status status = checked(db, code, error);
    code = sqlite3_reset(prepared);
    return status == GT_OK ? checked(db, code, error) : status;
}

char *store_text(sqlite3_stmt *row, int column) {
    const char *text = (const char *)sqlite3_column_text(row, column);
    return xstrdup(text ? text : "");
}

double store_real(sqlite3_stmt *row, int column) {
    return sqlite3_column_type(row, column) == SQLITE_NULL ? NAN
                                                           : sqlite3_column_double(row, column);
}

static void take_id(sqlite3_stmt *row, void *id) { *(int64_t *)id = sqlite3_column_int64(row, 0); }

gt_status store_run(store *db, const char *name, const store_value *values, int64_t *id,
                    gt_error *error) {
    return store_query(db, name, values, id ? take_id : NULL, id, error);
}

gt_status store_end(store *db, gt_status status, gt_error *error) {
    if (status == GT_OK) status = store_run(db, "commit", NULL, NULL, error);
    /* SQLite may have rolled back already. If this fails too, closing the connection does it. */
    if (status != GT_OK && !sqlite3_get_autocommit(db->connection))
        (void)store_run(db, "rollback", NULL, NULL, NULL);
    return status;
}

typedef struct identity {
    int application, version, objects;
} identity;

static void take_identity(sqlite3_stmt *row, void *out) {
    *(identity *)out = (identity){sqlite3_column_int(row, 0), sqlite3_column_int(row, 1),
                                  sqlite3_column_int(row, 2)};
}

static gt_status read_version(store *db, bool may_be_new, int *version, gt_error *error) {
    identity found = {0};
    GT_TRY(store_query(db, "identify", NULL, take_identity, &found, error));
    const bool is_new = found.application == 0 && found.version == 0 && found.objects == 0;
    if (is_new ? !may_be_new : found.application != APPLICATION_ID || found.version < 1)
        return checked(db, SQLITE_NOTADB, error);
    if (found.version > VERSION)
        return GT_FAIL(
            error, GT_INVALID,
            "%s has format version %d, and this gputune reads up to %d; use a later gputune",
            db->path, found.version, VERSION);
    *version = found.version;
    return GT_OK;
}

static gt_status execute(const store *db, const char *sql, gt_error *error) {
    return checked(db, sqlite3_exec(db->connection, sql, NULL, NULL, NULL), error);
}

gt_status store_script(store *db, const char *name, gt_error *error) {
    const char *text = NULL;
    GT_TRY(find_text(db, name, &text, error));
    const char *next = strstr(text + 1, "-- name: ");
    char *script = xformat("%.*s", (int)(next ? next - text : (long)strlen(text)), text);
    const gt_status status = execute(db, script, error);
    free(script);
    return status;
}

/* hash(TEXT) in SQL, for migrations that make fingerprints anew. */
static void hash_in_sql(sqlite3_context *call, int count, sqlite3_value **values) {
    const char *text = (const char *)sqlite3_value_text(values[count - 1]);
    sqlite3_result_text(call, hash_text(text ? text : "").hex, -1, SQLITE_TRANSIENT);
}

/* The version is read again under the write lock, because another sweep may have got there first.
 */
static gt_status migrate(store *db, gt_error *error) {
    int version = 0;
    GT_TRY(read_version(db, true, &version, error));
    GT_TRY(checked(db,
                   sqlite3_create_function(db->connection, "hash", 1, SQLITE_UTF8, NULL,
                                           hash_in_sql, NULL, NULL),
                   error));
    for (; version < VERSION; version++) GT_TRY(execute(db, migrations[version], error));
    char stamp[96];
    snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d",
             APPLICATION_ID, VERSION);
    return execute(db, stamp, error);
}

/* For free(): the path in a form to which SQLite gives no meaning of its own, as to ":memory:". */
static char *file_name_of(const char *path) {
    return xformat("%s%s", path[0] == '/' ? "" : "./", path);
}

static gt_status open_file(store *db, const char *path, int flags, gt_error *error) {
    /* SQLite's count of its memory makes threads take turns. Only the first call can switch it off.
     */
    const int asked = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    if (asked != SQLITE_OK && asked != SQLITE_MISUSE)
        return GT_FAIL(error, GT_FAILED, "cannot set up SQLite: %s", sqlite3_errstr(asked));
    char *name = path ? file_name_of(path) : xstrdup(":memory:");
    const int code = sqlite3_open_v2(name, &db->connection, flags | SQLITE_OPEN_NOMUTEX, NULL);
    db->path = xstrdup(path ? path : name);
    free(name);
    return checked(db, code, error);
}

static void forget_statements(store *db) {
    /* Finalising only repeats a statement's last error, which was reported when it happened. */
    while (db->statement_count)
        (void)sqlite3_finalize(db->statements[--db->statement_count].prepared);
}

static gt_status copy_pages(const store *from, const store *to, const char *schema,
                            gt_error *error) {
    sqlite3_backup *copy = sqlite3_backup_init(to->connection, schema, from->connection, "main");
    if (!copy) return checked(to, sqlite3_errcode(to->connection), error);
    const int stepped = sqlite3_backup_step(copy, -1), finished = sqlite3_backup_finish(copy);
    return checked(to, stepped == SQLITE_DONE ? finished : stepped, error);
}

/* So that reading an older database leaves it as it is, and needs no right to write it. */
static gt_status switch_to_copy(store *db, gt_error *error) {
    forget_statements(db);
    const store original = *db;
    gt_status status = checked(db,
                               sqlite3_open_v2(":memory:", &db->connection,
                                               SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL),
                               error);
    if (status == GT_OK) status = copy_pages(&original, db, "main", error);
    const int closed = sqlite3_close(original.connection);
    db->is_copy = true;
    return status == GT_OK ? checked(db, closed, error) : status;
}

/* A writer that is killed leaves its journal. The next write undoes what that holds, and deletes
 * it, even if the write is itself rolled back. */
static void roll_back_journal(const char *path) {
    char *name = file_name_of(path), *file = realpath(path, NULL);
    char *journal = xformat("%s-journal", file ? file : name);
    sqlite3 *connection = NULL;
    /* There is nobody to tell of a failure, and the next command to open it does the same. */
    if (access(journal, F_OK) == 0 &&
        sqlite3_open_v2(name, &connection, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK &&
        sqlite3_busy_timeout(connection, BUSY_WAIT_MS) == SQLITE_OK)
        (void)sqlite3_exec(connection, "BEGIN IMMEDIATE; PRAGMA user_version = 0; ROLLBACK", NULL,
                           NULL, NULL);
    (void)sqlite3_close(connection);
    FREE_EACH(name, file, journal);
}

static gt_status connect_to(store *db, const char *path, bool create, gt_error *error) {
    if (path && create && !db->is_embedded)
        GT_TRY(cleanup_process_start(&db->cleaner, roll_back_journal, path, error));
    GT_TRY(open_file(db, path, SQLITE_OPEN_READWRITE | (create ? SQLITE_OPEN_CREATE : 0), error));
    GT_TRY(checked(db, sqlite3_busy_timeout(db->connection, BUSY_WAIT_MS), error));
    GT_TRY(execute(db, "PRAGMA foreign_keys = ON; PRAGMA cache_size = -65536", error));
    int version = 0;
    GT_TRY(read_version(db, create, &version, error));
    if (version == VERSION) return GT_OK;
    if (!create) GT_TRY(switch_to_copy(db, error));
    GT_TRY(store_run(db, "begin", NULL, NULL, error));
    return store_end(db, migrate(db, error), error);
}

static gt_status hand_over(store *db, gt_status status, store **out, gt_error *error) {
    if (status == GT_OK)
        *out = db;
    else
        (void)store_close(db, status, error);
    return status;
}

static gt_status open_ours(const char *path, bool create, bool is_embedded, store **out,
                           gt_error *error) {
    if (path && create)
        GT_TRY(output_make_way(path, error));
    else if (path && access(path, R_OK) != 0)
        return GT_FAIL(error, GT_INVALID, "%s: %s; run a sweep first, or name another database",
                       path, strerror(errno));
    store *db = xcalloc(1, sizeof *db);
    db->is_embedded = is_embedded;
    struct stat info;
    const bool is_new = path && lstat(path, &info) != 0;
    const gt_status status = hand_over(db, connect_to(db, path, create, error), out, error);
    if (status != GT_OK && is_new && stat(path, &info) == 0 && info.st_size == 0) unlink(path);
    return status;
}

gt_status store_open(const char *path, bool create, store **out, gt_error *error) {
    return open_ours(path, create, false, out, error);
}

gt_status store_open_embedded(const char *path, store **out, gt_error *error) {
    return open_ours(path, true, true, out, error);
}

gt_status store_open_foreign(const char *path, store **out, gt_error *error) {
    store *db = xcalloc(1, sizeof *db);
    db->is_foreign = true;
    return hand_over(db, open_file(db, path, SQLITE_OPEN_READONLY, error), out, error);
}

store *store_open_twin(store *db) {
    const char *file = sqlite3_db_filename(db->connection, "main");
    store *twin = NULL;
    int has_moved = 1;
    if (!sqlite3_threadsafe() || sqlite3_txn_state(db->connection, "main") != SQLITE_TXN_READ ||
        !file || !file[0] || store_open(db->path, false, &twin, NULL) != GT_OK)
        return NULL;
    if (sqlite3_file_control(db->connection, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved) ==
            SQLITE_OK &&
        !has_moved && store_run(twin, "begin_deferred", NULL, NULL, NULL) == GT_OK)
        return twin;
    (void)store_close(twin, GT_FAILED, NULL);
    return NULL;
}

gt_status store_attach(store *db, const store *other, gt_error *error) {
    char *name = other->is_copy ? xstrdup(":memory:") : file_name_of(other->path);
    const gt_status status = store_run(db, "attach_other", VALUES(TEXT(name)), NULL, error);
    free(name);
    return status == GT_OK && other->is_copy ? copy_pages(other, db, "other", error) : status;
}

gt_status store_check(store *db, gt_error *error) {
    int64_t faults = 0;
    GT_TRY(store_run(db, "count_faults", NULL, &faults, error));
    return checked(db, faults ? SQLITE_CORRUPT : SQLITE_OK, error);
}

gt_status store_close(store *db, gt_status status, gt_error *error) {
    if (!db) return status;
    forget_statements(db);
    const int code = sqlite3_close(db->connection);
    if (status == GT_OK) status = checked(db, code, error);
    cleanup_process_stop(&db->cleaner);
    free(db->statements);
    free(db->sources);
    free(db->path);
    free(db);
    return status;
}

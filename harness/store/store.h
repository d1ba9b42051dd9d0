/* The SQLite database: opening it safely, migrating it, and running named statements. */
#pragma once

#include <gputune/status.h>
#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct store store;

/* A file that is not ours, or is from a later version, is refused and left as it was. A NULL path
 * creates one in memory. `create` is for writers: without it, an older version is migrated in
 * memory, and the file does not change. */
gt_status store_open(const char *path, bool create, store **out, gt_error *error);

/* For a writer inside another program, which must not be forked. A journal that a killed one leaves
 * then stays until the database is next opened. */
gt_status store_open_embedded(const char *path, store **out, gt_error *error);

/* Opens another program's database, to read only. Its errors do not name the file. */
gt_status store_open_foreign(const char *path, store **out, gt_error *error);

/* A second connection for another thread, which sees what `db` sees while that is in a transaction
 * that has only read: its lock keeps writers out. NULL if there can be none. */
store *store_open_twin(store *db);

/* Makes the content of `other` the schema "other" of `db`, until the statement "detach_other". */
gt_status store_attach(store *db, const store *other, gt_error *error);

/* Makes known the statements of one more .sql file. Each follows a line "-- name: NAME". */
void store_learn(store *db, const char *statements);

/* Reads every page, and refuses a database that is damaged. */
gt_status store_check(store *db, gt_error *error);

/* Takes NULL. Returns `status`, or if that is GT_OK, its own. */
gt_status store_close(store *db, gt_status status, gt_error *error);

typedef struct store_value {
    enum { VALUE_END, VALUE_INT, VALUE_REAL, VALUE_TEXT } type;
    int64_t integer;
    double real;      /* NaN is NULL */
    const char *text; /* so is a null pointer */
} store_value;

#define INT(x)                                                                                     \
    { .type = VALUE_INT, .integer = (int64_t)(x) }
#define REAL(x)                                                                                    \
    { .type = VALUE_REAL, .real = (x) }
#define TEXT(x)                                                                                    \
    { .type = VALUE_TEXT, .text = (x) }
#define VALUES(...) ((const store_value[]){__VA_ARGS__, {.type = VALUE_END}})

/* Runs the statement called `name`, and gives each row to `take`. `values` and `take` may be NULL.
 */
typedef void store_row(sqlite3_stmt *row, void *context);
gt_status store_query(store *db, const char *name, const store_value *values, store_row *take,
                      void *context, gt_error *error);

/* The same, giving the first column of the last row if there is one and `id` is not NULL. */
gt_status store_run(store *db, const char *name, const store_value *values, int64_t *id,
                    gt_error *error);

/* Runs every statement from `name` up to the next name. */
gt_status store_script(store *db, const char *name, gt_error *error);

/* A column as text for free(), or as a number. NULL reads as "" and as NaN. */
char *store_text(sqlite3_stmt *row, int column);
double store_real(sqlite3_stmt *row, int column);

/* Ends the transaction that "begin" or "begin_deferred" started: a commit if `status` is GT_OK,
 * else a rollback. */
gt_status store_end(store *db, gt_status status, gt_error *error);

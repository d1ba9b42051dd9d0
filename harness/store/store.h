/* The SQLite database: opening it safely, migrating it, and running the statements of queries.sql.
 */
#ifndef HARNESS_STORE_STORE_H
#define HARNESS_STORE_STORE_H

#include <gputune/status.h>
#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

#define DEFAULT_DATABASE "results/gputune.db"

typedef struct store store;

/* A file that is not ours, or is from a later version, is refused and left as it was. */
gt_status store_open(const char *path, bool create, store **out, gt_error *error);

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

/* Ends the transaction that "begin" or "begin_reading" started: a commit if `status` is GT_OK, else
 * a rollback. */
gt_status store_end(store *db, gt_status status, gt_error *error);

#endif

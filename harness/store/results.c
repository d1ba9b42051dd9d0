/* Reads results from the database, and frees them. */
#include "harness/store/results.h"

#include "harness/util/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static staleness staleness_at(sqlite3_stmt *row, int column) {
    static const char *const names[] = {[STALE_GONE] = "gone",
                                        [STALE_ENVIRONMENT] = "environment",
                                        [STALE_OPERATION] = "operation",
                                        [STALE_CODE] = "code"};
    const char *text = (const char *)sqlite3_column_text(row, column);
    for (int change = CURRENT + 1; text && change < STALENESSES; change++)
        if (strcmp(text, names[change]) == 0) return change;
    return CURRENT;
}

static void take_value(sqlite3_stmt *row, void *context) {
    named_values *values = context;
    *PUSH(values->items, values->count) = (named_value){
        .name = store_text(row, 0), .text = store_text(row, 1), .number = store_real(row, 2)};
}

gt_status results_values(store *db, const char *statement, int64_t id, named_values *out,
                         gt_error *error) {
    return store_query(db, statement, VALUES(INT(id)), take_value, out, error);
}

static void take_case_value(sqlite3_stmt *row, void *context) {
    case_results *out = context;
    char *role = store_text(row, 3);
    named_values *values = strcmp(role, "feature") == 0 ? &out->features : &out->axes;
    take_value(row, values);
    values->items[values->count - 1].rule = sqlite3_column_int(row, 4);
    values->items[values->count - 1].is_file = strcmp(role, "file") == 0;
    free(role);
}

static void take_case(sqlite3_stmt *row, void *context) {
    *(case_results *)context = (case_results){.op = store_text(row, 0),
                                              .name = store_text(row, 1),
                                              .key = store_text(row, 2),
                                              .label = store_text(row, 3),
                                              .arguments = store_text(row, 4),
                                              .id = sqlite3_column_int64(row, 5),
                                              .flops = store_real(row, 6),
                                              .bytes = store_real(row, 7),
                                              .described_axes = store_text(row, 8)};
}

static void take_result(sqlite3_stmt *row, void *context) {
    enum {
        VARIANT,
        KIND,
        PARAMS,
        STATUS,
        REASON,
        SCORE,
        PREPARE,
        RUN,
        LOW,
        HIGH,
        SAMPLES,
        ERROR,
        TOLERANCE,
        WINNER,
        TIED,
        STALENESS,
        PEAK,
        METRICS,
        SEED,
        EXHAUSTIVE,
        LIMIT,
        CAUSE,
        FLAGS,
        RUN_ID,
        OUTCOME_ID,
        HOST_PEAK,
        PASSES,
        SCHEDULING,
        CODE,
        CONDITIONS
    };
    case_results *out = context;
    const staleness change = staleness_at(row, STALENESS);
    result *added =
        change == CURRENT ? PUSH(out->rows, out->count) : PUSH(out->stale_rows, out->stale);
    *added = (result){.variant = store_text(row, VARIANT),
                      .kind = store_text(row, KIND),
                      .params = store_text(row, PARAMS),
                      .status = store_text(row, STATUS),
                      .reason = store_text(row, REASON),
                      .metrics = store_text(row, METRICS),
                      .conditions = store_text(row, CONDITIONS),
                      .score_s = store_real(row, SCORE),
                      .prepare_s = store_real(row, PREPARE),
                      .run_s = store_real(row, RUN),
                      .ci_low_s = store_real(row, LOW),
                      .ci_high_s = store_real(row, HIGH),
                      .error = store_real(row, ERROR),
                      .tolerance = store_real(row, TOLERANCE),
                      .peak_device_bytes = store_real(row, PEAK),
                      .peak_host_bytes = store_real(row, HOST_PEAK),
                      .passes = store_real(row, PASSES),
                      .outcome_id = sqlite3_column_int64(row, OUTCOME_ID),
                      .samples = sqlite3_column_int(row, SAMPLES),
                      .seed = sqlite3_column_int64(row, SEED),
                      .run_id = sqlite3_column_int64(row, RUN_ID),
                      .limit_s = store_real(row, LIMIT),
                      .cause = cause_named((const char *)sqlite3_column_text(row, CAUSE)),
                      .staleness = change,
                      .flags = (unsigned)sqlite3_column_int64(row, FLAGS),
                      .exhaustive = sqlite3_column_int(row, EXHAUSTIVE),
                      .winner = sqlite3_column_int(row, WINNER),
                      .tied = sqlite3_column_int(row, TIED)};
    added->name = xformat("%s%s%s", added->variant, added->params[0] ? ":" : "", added->params);
    snprintf(added->scheduling.hex, sizeof added->scheduling.hex, "%s",
             sqlite3_column_text(row, SCHEDULING));
    snprintf(added->code.hex, sizeof added->code.hex, "%s", sqlite3_column_text(row, CODE));
    added->ok = outcome_named(added->status) == OUTCOME_OK;
}

double result_metric(const result *row, const char *name) {
    const size_t length = strlen(name);
    for (const char *at = row->metrics; *at; at += strcspn(at, " "), at += *at == ' ')
        if (strncmp(at, name, length) == 0 && at[length] == '=')
            return strtod(at + length + 1, NULL);
    return NAN;
}

static gt_status load_case(store *db, int64_t id, case_results *out, gt_error *error) {
    GT_TRY(store_query(db, "case", VALUES(INT(id)), take_case, out, error));
    GT_TRY(store_query(db, "case_values", VALUES(INT(id)), take_case_value, out, error));
    return store_query(db, "case_results", VALUES(INT(id)), take_result, out, error);
}

gt_status results_of_case(store *db, const char *device, const char *key, case_results *out,
                          gt_error *error) {
    int64_t id = 0;
    GT_TRY(store_run(db, "find_case", VALUES(TEXT(device), TEXT(key)), &id, error));
    return id ? load_case(db, id, out, error) : GT_OK;
}

static void take_device(sqlite3_stmt *row, void *context) {
    all_results *out = context;
    *PUSH(out->devices, out->count) = (device_results){.id = sqlite3_column_int64(row, 0),
                                                       .name = store_text(row, 1),
                                                       .is_gpu = sqlite3_column_int(row, 2),
                                                       .run_id = sqlite3_column_int64(row, 3),
                                                       .swept_at = store_text(row, 4)};
}

gt_status results_devices(store *db, all_results *out, gt_error *error) {
    return store_query(db, "devices", NULL, take_device, out, error);
}

typedef struct ids {
    int64_t *items;
    size_t count;
} ids;

static void take_case_id(sqlite3_stmt *row, void *context) {
    ids *list = context;
    *PUSH(list->items, list->count) = sqlite3_column_int64(row, 0);
}

/* Choices first, so that a run of cases differs only in size. */
static int in_order(const void *left, const void *right) {
    const case_results *a = left, *b = right;
    int order = strcmp(a->op, b->op);
    for (int numbers = 0; numbers < 2; numbers++) {
        for (size_t i = 0; order == 0 && i < a->axes.count && i < b->axes.count; i++) {
            const named_value *x = &a->axes.items[i], *y = &b->axes.items[i];
            order = strcmp(x->name, y->name);
            if (order == 0 && numbers) order = (x->number > y->number) - (x->number < y->number);
            if (order == 0 && !numbers)
                order = strcmp(isnan(x->number) ? x->text : "", isnan(y->number) ? y->text : "");
        }
        if (order == 0) order = (a->axes.count > b->axes.count) - (a->axes.count < b->axes.count);
    }
    return order ? order : strcmp(a->key, b->key);
}

static gt_status load_range(store *db, const ids *cases, size_t from, size_t to, case_results *out,
                            gt_error *error) {
    for (size_t i = from; i < to; i++) GT_TRY(load_case(db, cases->items[i], &out[i], error));
    return GT_OK;
}

/* Many are read in two halves at once. */
static gt_status load_cases(store *db, const ids *cases, case_results *out, gt_error *error) {
    enum { MANY = 256 };
    store *twin = cases->count >= MANY ? store_open_twin(db) : NULL;
    if (!twin) return load_range(db, cases, 0, cases->count, out, error);
    gt_status first = GT_OK, second = GT_OK;
    gt_error own = {""};
#pragma omp parallel sections num_threads(2)
    {
        first = load_range(db, cases, 0, cases->count / 2, out, error);
#pragma omp section
        second = load_range(twin, cases, cases->count / 2, cases->count, out, &own);
    }
    second = store_close(twin, second, &own);
    return first != GT_OK || second == GT_OK ? first : GT_FAIL(error, second, "%s", own.message);
}

static gt_status load_device(store *db, bool with_profiled, device_results *device,
                             gt_error *error) {
    GT_TRY(results_values(db, "facts", device->run_id, &device->facts, error));
    GT_TRY(results_values(db, "ceilings", device->run_id, &device->ceilings, error));
    ids cases = {0};
    gt_status status = store_query(db, "cases", VALUES(INT(device->id), INT(with_profiled)),
                                   take_case_id, &cases, error);
    device->cases = xcalloc(cases.count, sizeof *device->cases);
    device->count = cases.count;
    if (status == GT_OK) status = load_cases(db, &cases, device->cases, error);
    free(cases.items);
    if (status == GT_OK && device->count)
        qsort(device->cases, device->count, sizeof *device->cases, in_order);
    return status;
}

gt_status results_read(store *db, bool with_profiled, all_results *out, gt_error *error) {
    GT_TRY(results_devices(db, out, error));
    for (size_t i = 0; i < out->count; i++)
        GT_TRY(load_device(db, with_profiled, &out->devices[i], error));
    return GT_OK;
}

static gt_status load_all(store *db, all_results *out, gt_error *error) {
    GT_TRY(store_run(db, "begin_deferred", NULL, NULL, error));
    return store_end(db, results_read(db, false, out, error), error);
}

gt_status results_load(const char *path, all_results *out, gt_error *error) {
    store *db = NULL;
    GT_TRY(store_open(path, false, &db, error));
    return store_close(db, load_all(db, out, error), error);
}

void named_values_clear(named_values *values) {
    for (size_t i = 0; i < values->count; i++) {
        free(values->items[i].name);
        free(values->items[i].text);
    }
    free(values->items);
}

static void free_rows(result *rows, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const result *row = &rows[i];
        FREE_EACH(row->name, row->variant, row->kind, row->params, row->status, row->reason,
                  row->metrics, row->conditions);
    }
    free(rows);
}

void case_results_clear(case_results *results) {
    free_rows(results->rows, results->count);
    free_rows(results->stale_rows, results->stale);
    FREE_EACH(results->op, results->name, results->key, results->label, results->arguments,
              results->described_axes);
    named_values_clear(&results->axes);
    named_values_clear(&results->features);
    *results = (case_results){0};
}

void all_results_clear(all_results *results) {
    for (size_t d = 0; d < results->count; d++) {
        device_results *device = &results->devices[d];
        for (size_t i = 0; i < device->count; i++) case_results_clear(&device->cases[i]);
        named_values_clear(&device->facts);
        named_values_clear(&device->ceilings);
        free(device->cases);
        free(device->name);
        free(device->swept_at);
    }
    free(results->devices);
    *results = (all_results){0};
}

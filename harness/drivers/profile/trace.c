#include "harness/drivers/profile/trace.h"

#include "harness/library/core/embed.h"
#include "harness/library/core/hash.h"
#include "harness/store/store.h"
#include "harness/util/alloc.h"
#include "harness/worker/profiler.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

EMBED(export_sql, "harness/drivers/profile/export.sql");

enum { LOOK_BACK = 64 }; /* calls */

typedef struct reader {
    store *db;
    trace *trace;
    int64_t start, thread, domain; /* of the capture's first mark */
    events *into;
    part_kind kind;
    bool lacks_memory;
} reader;

static void take_capture(sqlite3_stmt *row, void *context) {
    reader *r = context;
    r->start = sqlite3_column_int64(row, 0);
    r->thread = sqlite3_column_int64(row, 1);
    r->domain = sqlite3_column_int64(row, 2);
}

static void take_mark(sqlite3_stmt *row, void *context) {
    trace *t = context;
    environment *machine = &t->machine;
    char *name = store_text(row, 0), *value = strchrnul(name, '=');
    if (*value) *value++ = '\0';
    const bool is_fact = strncmp(name, MARK_FACT, strlen(MARK_FACT)) == 0;
    if (is_fact || strncmp(name, MARK_DETAIL, strlen(MARK_DETAIL)) == 0)
        environment_note(machine, is_fact, strchr(name, ' ') + 1, "%s", value);
    if (strcmp(name, MARK_FACT "gpu") == 0) machine->has_gpu = true;
    if (strcmp(name, MARK_SEED) == 0) t->seed = strtoll(value, NULL, 10);
    if (strcmp(name, MARK_DEVICE) == 0)
        snprintf(machine->device, sizeof machine->device, "%s", value);
    if (strcmp(name, MARK_STACK) == 0)
        snprintf(t->machine.fingerprint, sizeof t->machine.fingerprint, "%s", value);
    free(name);
}

static void take_event(sqlite3_stmt *row, void *context) {
    reader *r = context;
    char *name = store_text(row, 2);
    if (!json_object_get(r->trace->names, name) &&
        json_object_set_new_nocheck(r->trace->names, name, json_string_nocheck(name)) != 0)
        r->lacks_memory = true;
    *PUSH(r->into->items, r->into->count) =
        (event){.start = 1e-9 * sqlite3_column_double(row, 0),
                .end = 1e-9 * sqlite3_column_double(row, 1),
                .name = json_string_value(json_object_get(r->trace->names, name)),
                .number = sqlite3_column_int64(row, 3),
                .queued = 1e-9 * store_real(row, 4),
                .kind = r->kind};
    free(name);
}

static gt_status has_table(const reader *r, const char *table, bool *out, gt_error *error) {
    int64_t count = 0;
    GT_TRY(store_run(r->db, "export_has", VALUES(TEXT(table)), &count, error));
    *out = count > 0;
    return GT_OK;
}

static void take_label(sqlite3_stmt *row, void *context) {
    char **labels = context;
    xappend(labels, "%s'%s'", *labels ? ", " : "", sqlite3_column_text(row, 0));
}

static gt_status find_capture(reader *r, const char *case_key, gt_error *error) {
    char mark[64], *labels = NULL;
    bool has_ranges = false;
    snprintf(mark, sizeof mark, MARK_CASE "=%s", hash_text(case_key).hex);
    GT_TRY(has_table(r, "NVTX_EVENTS", &has_ranges, error));
    if (has_ranges)
        GT_TRY(store_query(r->db, "export_capture", VALUES(TEXT(mark)), take_capture, r, error));
    if (r->thread) return GT_OK;
    gt_status status =
        has_ranges ? store_query(r->db, "export_cases", NULL, take_label, &labels, error) : GT_OK;
    if (status == GT_OK && labels)
        status = GT_FAIL(error, GT_INVALID, "it has no capture of this case; it has %s", labels);
    else if (status == GT_OK)
        status =
            GT_FAIL(error, GT_INVALID,
                    "it has no capture of gputune's; make one with nsys profile --trace=cuda,nvtx "
                    "gputune profile --in-process OP AXIS=VALUE...");
    free(labels);
    return status;
}

static gt_status read_gpu_events(reader *r, gt_error *error) {
    static const struct {
        const char *table, *statement;
        part_kind kind;
    } sources[] = {{"CUPTI_ACTIVITY_KIND_KERNEL", "export_kernels", PART_KERNEL},
                   {"CUPTI_ACTIVITY_KIND_GRAPH_TRACE", "export_graphs", PART_GRAPH},
                   {"CUPTI_ACTIVITY_KIND_MEMCPY", "export_copies", PART_COPY},
                   {"CUPTI_ACTIVITY_KIND_MEMSET", "export_fills", PART_FILL}};
    const store_value *capture = VALUES(INT(r->start), INT(r->thread));
    bool is_there = false;
    GT_TRY(has_table(r, "CUPTI_ACTIVITY_KIND_RUNTIME", &is_there, error));
    if (!is_there)
        return GT_FAIL(
            error, GT_INVALID,
            "it has no CUDA calls; nsys needs --trace=cuda,nvtx, and a driver that it knows");
    r->into = &r->trace->calls;
    GT_TRY(store_query(r->db, "export_calls", capture, take_event, r, error));
    r->into = &r->trace->work;
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++) {
        r->kind = sources[i].kind;
        GT_TRY(has_table(r, sources[i].table, &is_there, error));
        if (is_there)
            GT_TRY(store_query(r->db, sources[i].statement, capture, take_event, r, error));
    }
    return GT_OK;
}

/* The kernels of a graph that loops name no call, so they go to the last launch of a graph. */
static void place_orphans(trace *t) {
    for (size_t i = 0; i < t->work.count; i++) {
        event *e = &t->work.items[i];
        if (!isnan(e->queued)) continue;
        const events earlier = events_between(t->calls, 0, e->start);
        size_t at = earlier.count;
        while (at > 0 && earlier.count - at < LOOK_BACK &&
               !strstr(earlier.items[at - 1].name, "GraphLaunch"))
            at--;
        e->queued =
            at > 0 && earlier.count - at < LOOK_BACK ? earlier.items[at - 1].start : e->start;
    }
}

static int by_queueing(const void *left, const void *right) {
    const event *a = left, *b = right;
    if (a->queued != b->queued) return a->queued < b->queued ? -1 : 1;
    return (a->start > b->start) - (a->start < b->start);
}

static gt_status read_all(reader *r, const char *case_key, gt_error *error) {
    trace *t = r->trace;
    store_learn(r->db, export_sql);
    GT_TRY(find_capture(r, case_key, error));
    const store_value *capture = VALUES(INT(r->start), INT(r->thread), INT(r->domain));
    GT_TRY(store_query(r->db, "export_marks", capture, take_mark, t, error));
    r->into = &t->ranges;
    GT_TRY(store_query(r->db, "export_ranges", capture, take_event, r, error));
    if (t->machine.has_gpu) GT_TRY(read_gpu_events(r, error));
    place_orphans(t);
    if (t->work.count) qsort(t->work.items, t->work.count, sizeof(event), by_queueing);
    return r->lacks_memory ? GT_FAIL(error, GT_NO_MEMORY, "out of memory") : GT_OK;
}

gt_status trace_read(const char *path, const char *case_key, trace *out, gt_error *error) {
    reader r = {.trace = out};
    out->names = json_object();
    GT_TRY(store_open_foreign(path, &r.db, error));
    return store_close(r.db, read_all(&r, case_key, error), error);
}

void trace_clear(trace *t) {
    free(t->ranges.items);
    free(t->calls.items);
    free(t->work.items);
    json_decref(t->names);
}

static size_t count_before(events all, double time) {
    size_t low = 0;
    for (size_t high = all.count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (all.items[middle].queued < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

events events_between(events all, double from, double to) {
    const size_t first = count_before(all, from), end = count_before(all, to);
    return end > first ? (events){all.items + first, end - first} : (events){0};
}

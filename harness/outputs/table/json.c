/* The table for programs, and the one that the library reads. */
#include "harness/outputs/table/formats.h"

#include "harness/library/core/candidate.h"
#include "harness/util/json.h"

#include <math.h>
#include <string.h>

/* jansson's setters take a NULL from a failed allocation, and fail in turn: `failed` collects that.
 */
static json_t *values_object(const named_values *values, int *failed) {
    json_t *object = json_object();
    for (size_t i = 0; i < values->count; i++) {
        const named_value *value = &values->items[i];
        *failed |= json_object_set_new(object, value->name,
                                       isnan(value->number) ? json_text(value->text)
                                                            : json_quantity(value->number));
    }
    return object;
}

/* A config's or a Triton kernel's source is compiled where the table is used, so the table says
 * which code was checked. */
static json_t *choice_object(const result *row) {
    return json_pack("{so so so so ss*}", "variant", json_text(row->variant), "params",
                     json_text(row->params), "kind", json_text(row->kind), "score_s",
                     json_quantity(row->score_s), "code",
                     row->flags & (FROM_CONFIG | FROM_PYTHON) ? row->code.hex : NULL);
}

/* Unlike results_leads_variant, it passes over the rows that a table may not name. */
static bool leads_variant(const case_results *results, const result *row) {
    for (const result *earlier = results->rows; earlier < row; earlier++)
        if (result_is_dispatched(earlier) && strcmp(earlier->variant, row->variant) == 0)
            return false;
    return true;
}

/* Each variant's best, and the few that come close to the winner, since it may decline a size
 * nearby. */
static json_t *fallbacks_of(const case_results *results, int *failed) {
    enum { MOST_CLOSE = 4, MOST_CONFIGS = 127 };
    static const double CLOSE = 1.5;
    const result *pick = results_pick(results);
    json_t *fallbacks = json_array();
    for (const result *row = pick + 1; row < results->rows + results->count; row++) {
        /* A Triton kernel's pruning may rule out many configs at another size. */
        const bool is_close = row->flags & FROM_PYTHON ? json_array_size(fallbacks) < MOST_CONFIGS
                                                       : json_array_size(fallbacks) < MOST_CLOSE &&
                                                             row->score_s < CLOSE * pick->score_s;
        if (result_is_dispatched(row) && (is_close || leads_variant(results, row)))
            *failed |= json_array_append_new(fallbacks, choice_object(row));
    }
    return fallbacks;
}

static json_t *entry_object(const case_results *results, int *failed) {
    return json_pack("{so so so so so so}", "op", json_text(results->op), "key",
                     json_text(results->key), "axes", values_object(&results->axes, failed),
                     "features", values_object(&results->features, failed), "winner",
                     choice_object(results_pick(results)), "fallbacks",
                     fallbacks_of(results, failed));
}

json_t *table_document(const device_results *device) {
    int failed = 0;
    json_t *entries = json_array();
    for (size_t i = 0; i < device->count; i++)
        if (results_pick(&device->cases[i]))
            failed |= json_array_append_new(entries, entry_object(&device->cases[i], &failed));
    json_t *table = json_pack(
        "{ss si ss so so so so}", "format", TABLE_FORMAT, "version", TABLE_VERSION, "gputune",
        GT_VERSION, "device", json_text(device->name), "swept_at", json_text(device->swept_at),
        "environment", values_object(&device->facts, &failed), "entries", entries);
    if (!failed) return table;
    json_decref(table);
    return NULL;
}

/* A line for each entry, which keeps a large table small and its changes readable. */
static int write_lines(FILE *file, json_t *table) {
    const size_t flags = JSON_ENCODE_ANY | JSON_REAL_PRECISION(10);
    const char *name = NULL, *before = "{\n";
    json_t *value = NULL;
    int failed = 0;
    json_object_foreach(table, name, value) {
        fprintf(file, "%s  \"%s\": %s", before, name, json_is_array(value) ? "[" : "");
        if (!json_is_array(value)) failed |= json_dumpf(value, file, flags);
        for (size_t i = 0; i < json_array_size(value); i++) {
            fputs(i ? ",\n    " : "\n    ", file);
            failed |= json_dumpf(json_array_get(value, i), file, flags);
        }
        if (json_is_array(value)) fputs("\n  ]", file);
        before = ",\n";
    }
    fputs("\n}\n", file);
    return failed;
}

gt_status table_write_json(FILE *file, const void *context, gt_error *error) {
    json_t *table = table_document(context);
    const bool written = table && write_lines(file, table) == 0;
    json_decref(table);
    /* A failed write shows on the stream, where the caller finds its cause. */
    return written || ferror(file) ? GT_OK
                                   : GT_FAIL(error, GT_NO_MEMORY, "out of memory for the table");
}

/* The table for programs, and the one that `gputune run --table` reads. */
#include "harness/table/formats.h"

#include "harness/util/json.h"

#include <math.h>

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

static json_t *choice(const result *row) {
    return json_pack("{so so so so}", "variant", json_text(row->variant), "params",
                     json_text(row->params), "kind", json_text(row->kind), "score_s",
                     json_quantity(row->score_s));
}

static json_t *entry(const case_results *results, int *failed) {
    json_t *fallbacks = json_array();
    for (size_t i = 1; i < results->count; i++)
        if (results_leads_variant(results, &results->rows[i]))
            *failed |= json_array_append_new(fallbacks, choice(&results->rows[i]));
    return json_pack("{so so so so so so}", "op", json_text(results->op), "key",
                     json_text(results->key), "axes", values_object(&results->axes, failed),
                     "features", values_object(&results->features, failed), "winner",
                     choice(results_winner(results)), "fallbacks", fallbacks);
}

gt_status table_write_json(FILE *file, const void *context, gt_error *error) {
    const device_results *device = context;
    int failed = 0;
    json_t *entries = json_array();
    for (size_t i = 0; i < device->count; i++)
        if (results_winner(&device->cases[i]))
            failed |= json_array_append_new(entries, entry(&device->cases[i], &failed));
    json_t *table =
        json_pack("{ss si so so so so}", "format", TABLE_FORMAT, "version", TABLE_VERSION, "device",
                  json_text(device->name), "swept_at", json_text(device->swept_at), "environment",
                  values_object(&device->facts, &failed), "entries", entries);
    const bool built = table && !failed;
    const bool written =
        built && json_dumpf(table, file, JSON_INDENT(2) | JSON_REAL_PRECISION(10)) == 0;
    json_decref(table);
    fputc('\n', file);
    /* A failed write shows on the stream, where the caller finds its cause. */
    return written || ferror(file) ? GT_OK
                                   : GT_FAIL(error, GT_NO_MEMORY, "out of memory for the table");
}

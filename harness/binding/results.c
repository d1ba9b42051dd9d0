#include "harness/binding/results.h"

#include "harness/binding/binding.h"
#include "harness/binding/definition.h"
#include "harness/util/json.h"

#include <gputune/table.h>
#include <math.h>
#include <stdlib.h>

static json_t *row_as_json(const result *row) {
    return json_pack("{so so so so so so so so si so so sb sb sb}", "name", json_text(row->name),
                     "variant", json_text(row->variant), "status", json_text(row->status), "reason",
                     json_text(row->reason), "time", json_quantity(row->score_s), "device_time",
                     json_quantity(result_metric(row, "device_s")), "low",
                     json_quantity(row->ci_low_s), "high", json_quantity(row->ci_high_s), "samples",
                     row->samples, "error", json_quantity(row->error), "tolerance",
                     json_quantity(row->tolerance), "winner", row->winner, "tied", row->tied,
                     "flawed", row->ok && !result_is_sound(row));
}

json_t *case_as_json(const case_results *results) {
    json_t *rows = json_array(), *axes = json_object();
    int failed = 0;
    for (size_t i = 0; i < results->count; i++)
        failed |= json_array_append_new(rows, row_as_json(&results->rows[i]));
    for (const named_value *axis = results->axes.items;
         axis < results->axes.items + results->axes.count; axis++)
        failed |= json_object_set_new(axes, axis->name,
                                      isnan(axis->number) ? json_text(axis->text)
                                                          : json_quantity(axis->number));
    json_t *whole = json_pack("{so so so so}", "op", json_text(results->op), "label",
                              json_text(results->label), "axes", axes, "rows", rows);
    if (failed) json_decref(whole);
    return failed ? NULL : whole;
}

gt_status hand_over_json(json_t *value, char **out, gt_error *error) {
    *out = value ? json_dumps(value, 0) : NULL;
    json_decref(value);
    return *out ? GT_OK : GT_FAIL(error, GT_NO_MEMORY, "out of memory for the results");
}

void binding_free(char *text) { free(text); }

/* Takes over both. NULL if either is, or if memory runs out. */
static json_t *appended(json_t *list, json_t *item) {
    if (json_array_append_new(list, item) == 0) return list;
    json_decref(list);
    return NULL;
}

gt_status binding_results(const char *database, const char *device, char **out, gt_error *error) {
    all_results all = {0};
    const device_results *chosen = NULL;
    gt_status status = results_load(database, &all, error);
    if (status == GT_OK)
        status = results_choose_device(&all, device, "give device=", &chosen, error);
    if (status == GT_OK) {
        json_t *list = json_array();
        for (size_t i = 0; i < chosen->count; i++)
            list = appended(list, case_as_json(&chosen->cases[i]));
        status = hand_over_json(list, out, error);
    }
    all_results_clear(&all);
    return status;
}

static gt_status name_picks(const gt_table *table, const gt_case *spec, char **out,
                            gt_error *error) {
    enum { MOST_PICKS = 4 };
    gt_pick picks[MOST_PICKS];
    json_t *names = json_array();
    for (int i = 0, count = gt_table_lookup(table, spec, NULL, picks, MOST_PICKS); i < count; i++) {
        char name[GT_CANDIDATE_NAME_SIZE];
        gt_candidate_name(&picks[i].candidate, name);
        names = appended(names, json_text(name));
    }
    return hand_over_json(names, out, error);
}

gt_status binding_lookup(const char *json, const char *table, char **out, gt_error *error) {
    definition d = {0};
    gt_table *loaded = NULL;
    gt_status status = definition_read(&d, json, error);
    if (status == GT_OK) status = gt_table_load(d.registry, table, &loaded, error);
    if (status == GT_OK || status == GT_MISMATCH) {
        const gt_status named = name_picks(loaded, d.cases.items->spec, out, error);
        if (named != GT_OK) status = named;
    }
    gt_table_free(loaded);
    definition_clear(&d);
    return status;
}

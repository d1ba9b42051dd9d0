#include "harness/drivers/sweep/neighbours.h"

#include "harness/library/core/embed.h"
#include "harness/util/alloc.h"
#include "harness/util/json.h"

#include <stdlib.h>

EMBED(neighbours_sql, "harness/drivers/sweep/neighbours.sql");

enum { STORED_NEIGHBOURS = MOST_NEIGHBOUR_CASES - 1 };

static void take_key(sqlite3_stmt *row, void *keys) {
    strings_add(keys, (const char *)sqlite3_column_text(row, 0));
}

/* For free(); NULL if memory runs out. */
static char *axes_as_json(const gt_case *spec) {
    json_t *axes = json_object();
    const gt_axis *axis = NULL;
    int failed = 0;
    for (int i = 0; (axis = gt_case_axis(spec, i)); i++)
        if (gt_case_text(spec, axis->name))
            failed |=
                json_object_set_new(axes, axis->name, json_text(gt_case_text(spec, axis->name)));
    char *text = failed ? NULL : json_dumps(axes, 0);
    json_decref(axes);
    return text;
}

/* Gives the nearest first. Any that are not found stay zeroed. */
static gt_status find(const recorder *from, const char *device, const sweep_case *item,
                      case_results out[STORED_NEIGHBOURS], gt_error *error) {
    char *axes = axes_as_json(item->spec);
    strings keys = {0};
    if (!axes) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    store_learn(from->db, neighbours_sql);
    gt_status status = store_query(from->db, "nearest_cases",
                                   VALUES(INT(from->device_id), TEXT(gt_case_op(item->spec)->name),
                                          TEXT(item->key), TEXT(axes)),
                                   take_key, &keys, error);
    for (size_t i = 0; i < keys.count && i < STORED_NEIGHBOURS && status == GT_OK; i++)
        status = results_of_case(from->db, device, keys.items[i], &out[i], error);
    strings_clear(&keys);
    free(axes);
    return status;
}

gt_status neighbours_select(const recorder *from, const char *device, const sweep_case *item,
                            selection rules, race_queue *out, due_counts *why, gt_error *error) {
    case_results stored[STORED_NEIGHBOURS] = {0};
    gt_status status = find(from, device, item, stored, error);
    for (size_t i = 0; i < STORED_NEIGHBOURS; i++) rules.neighbours[1 + i] = &stored[i];
    if (status == GT_OK) status = selection_make(&rules, out, why, error);
    for (size_t i = 0; i < STORED_NEIGHBOURS; i++) case_results_clear(&stored[i]);
    return status;
}

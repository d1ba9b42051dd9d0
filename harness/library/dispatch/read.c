#include "harness/library/dispatch/read.h"

#include "harness/library/core/registry.h"
#include "harness/library/core/text.h"
#include "harness/library/dispatch/order.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static gt_status check_heading(json_t *document, gt_error *error) {
    const char *format = NULL, *device = NULL;
    double version = 0;
    json_t *entries = NULL;
    if (json_unpack(document, "{ss sF}", "format", &format, "version", &version) != 0 ||
        strcmp(format, TABLE_FORMAT) != 0 || version < 1)
        return GT_FAIL(error, GT_INVALID, "it is JSON, but not a tuning table");
    if (version > TABLE_VERSION)
        return GT_FAIL(
            error, GT_INVALID,
            "it has format version %g, and this gputune reads up to %d; use a later gputune",
            version, TABLE_VERSION);
    if (json_unpack(document, "{ss so}", "device", &device, "entries", &entries) != 0 ||
        !json_is_array(entries))
        return GT_FAIL(error, GT_INVALID, "the table lacks its device or its entries");
    return GT_OK;
}

gt_status table_parse(const char *path, json_t **out, gt_error *error) {
    FILE *file = fopen(path, "re");
    if (!file) return GT_FAIL(error, GT_INVALID, "%s: %s", path, strerror(errno));
    /* Some editors add a BOM, which JSON does not allow. */
    int first = fgetc(file);
    if (first == 0xEF && fgetc(file) == 0xBB && fgetc(file) == 0xBF) first = fgetc(file);
    ungetc(first, file);
    json_error_t why;
    json_t *document = json_loadf(file, JSON_REJECT_DUPLICATES, &why);
    fclose(file);
    if (first == 0xFF || first == 0xFE)
        return GT_FAIL(error, GT_INVALID, "%s: it is UTF-16 text: save it as UTF-8", path);
    if (!document)
        return GT_FAIL(
            error, GT_INVALID,
            "%s:%d: not a whole JSON tuning table (%s); `gputune table --format json` writes one",
            path, why.line, why.text);
    const gt_status status = check_heading(document, error);
    if (status == GT_OK) {
        *out = document;
        return GT_OK;
    }
    json_decref(document);
    return GT_CONTEXT(error, status, "%s", path);
}

/* Adds the candidate if the registry has it, as it was checked, and it may be dispatched. `op` may
 * be NULL. False if it is malformed. */
static bool read_choice(const gt_registry *registry, const gt_op *op, json_t *from, entry *into,
                        gt_table *table) {
    const char *variant = NULL, *params = "", *code = NULL;
    gt_error *absentee = &table->absentee;
    double score = NAN;
    if (json_unpack(from, "{ss ss s?F s?s}", "variant", &variant, "params", &params, "score_s",
                    &score, "code", &code) != 0)
        return false;
    char name[2 * GT_CANDIDATE_NAME_SIZE];
    snprintf(name, sizeof name, "%s%s%s", variant, params[0] ? ":" : "", params);
    choice *c = &into->choices[into->count];
    if (!op ||
        gt_registry_find_candidate(registry, op, name, &c->candidate,
                                   absentee->message[0] ? NULL : absentee) != GT_OK ||
        !variant_is_dispatched(c->candidate.variant->flags))
        return true;
    if (code && strcmp(code, c->candidate.variant->revision) != 0) {
        if (!table->edited) table->edited = c->candidate.variant;
        return true;
    }
    c->score_s = score;
    c->regret =
        into->count++ ? fmaxf(c[-1].regret, (float)log(score / into->choices[0].score_s)) : 0;
    return true;
}

/* An axis that the entry lacks was added later, so it was measured at the default. */
static gt_status read_value(const gt_axis *axis, const json_t *stored, axis_value *out,
                            gt_error *error) {
    char number[NUMBER_SIZE];
    if (json_is_number(stored))
        text_from_number(json_number_value(stored), number);
    else if (stored && !json_is_string(stored))
        return GT_FAIL(error, GT_INVALID, "its %s is neither a number nor text", axis->name);
    const char *text = json_is_number(stored) ? number
                       : stored               ? json_string_value(stored)
                                              : axis->preset;
    *out = axis_value_of(axis, text);
    const bool is_numeric = axis->type == GT_AXIS_INT || axis->type == GT_AXIS_REAL;
    if (text && is_numeric && out->choice < 0 && !isfinite(out->number))
        return GT_FAIL(error, GT_INVALID, "its %s is '%.40s', which is not a number", axis->name,
                       text);
    return GT_OK;
}

/* An axis that the operation lacks could change the meaning, so the entry cannot serve. A name near
 * to one of its own is a slip. */
static gt_status check_axes(const gt_case *model, json_t *axes, bool *serves, gt_error *error) {
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(axes, name, value) {
        const gt_axis *axis = NULL;
        if (gt_case_find_axis(model, name, &axis, error) == GT_OK) continue;
        text_options options = {.given = name};
        for (int i = 0; (axis = gt_case_axis(model, i)); i++)
            if (axis->preset && !json_object_get(axes, axis->name))
                text_offer(&options, axis->name);
        if (options.closest) return GT_INVALID;
        *serves = false;
    }
    return GT_OK;
}

static json_t *member_for(json_t *object, const gt_case *model, const gt_axis *wanted) {
    const char *name = NULL;
    json_t *value = NULL;
    const gt_axis *axis = NULL;
    json_object_foreach(object, name, value) {
        if (gt_case_find_axis(model, name, &axis, NULL) == GT_OK && axis == wanted) return value;
    }
    return NULL;
}

/* Takes over `*added` if it serves. */
static gt_status place(gt_table *table, const gt_case *model, json_t *from, entry **added,
                       gt_error *error) {
    json_t *axes = json_object_get(from, "axes"), *value = NULL;
    axis_value values[MOST_DIMENSIONS];
    bool serves = (*added)->count > 0;
    GT_TRY(check_axes(model, axes, &serves, error));
    const gt_axis *axis = NULL;
    for (int i = 0; (axis = gt_case_axis(model, i)); i++)
        GT_TRY(read_value(axis, member_for(axes, model, axis), &values[i], error));
    if (!serves) return GT_OK;
    gt_metrics features = {0};
    const char *name = NULL;
    json_object_foreach(json_object_get(from, "features"), name, value) {
        if (json_is_number(value)) gt_metrics_set(&features, name, json_number_value(value));
    }
    entry *given = *added;
    *added = NULL;
    return table_add(table, model, values, &features, given, error);
}

static gt_status read_entry(const gt_registry *registry, json_t *from, gt_table *table,
                            gt_error *error) {
    static const char NEEDS[] =
        "it needs an op, a key, axes, and a winner with its variant and params";
    const char *op_name = NULL, *key = NULL;
    json_t *winner = NULL, *fallbacks = NULL;
    if (json_unpack(from, "{ss ss s{} so s?o}", "op", &op_name, "key", &key, "axes", "winner",
                    &winner, "fallbacks", &fallbacks) != 0)
        return GT_FAIL(error, GT_INVALID, NEEDS);
    const gt_op *op = NULL;
    (void)gt_registry_find_op(registry, op_name, &op, NULL); /* it may be an absent plugin's */
    gt_case *model = NULL;
    entry *added = calloc(1, sizeof *added + (1 + json_array_size(fallbacks)) * sizeof(choice));
    if (added) added->key = strdup(key);
    gt_status status = added && added->key ? GT_OK : GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    for (size_t i = 0; i <= json_array_size(fallbacks) && status == GT_OK; i++)
        if (!read_choice(registry, op, i ? json_array_get(fallbacks, i - 1) : winner, added, table))
            status = GT_FAIL(error, GT_INVALID, NEEDS);
    if (status == GT_OK && op) status = gt_case_create(op, &model, error);
    if (status == GT_OK && op) {
        status = place(table, model, from, &added, error);
        /* An entry with other axes is then not a slip, but for the other operation. */
        if (status == GT_INVALID && registry_name_is_shared(registry, op_name)) status = GT_OK;
    }
    gt_case_free(model);
    if (added) free(added->key);
    free(added);
    return status;
}

gt_status table_bind(const gt_registry *registry, json_t *document, gt_table **out,
                     gt_error *error) {
    gt_table *table = calloc(1, sizeof *table);
    if (table && document)
        table->device = strdup(json_string_value(json_object_get(document, "device")));
    gt_status status = table && (table->device || !document)
                           ? GT_OK
                           : GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    const json_t *entries = json_object_get(document, "entries");
    for (size_t i = 0; i < json_array_size(entries) && status == GT_OK; i++) {
        status = read_entry(registry, json_array_get(entries, i), table, error);
        if (status != GT_OK) gt_error_prefix(error, "entry %zu", i + 1);
    }
    if (status != GT_OK) {
        gt_table_free(table);
        return status;
    }
    table_finish(table);
    *out = table;
    return GT_OK;
}

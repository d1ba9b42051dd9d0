#include "harness/table/lookup.h"

#include "harness/table/formats.h"

#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Zero against non-zero, as in "symmetric", is worth many doublings of size. */
static const double UNLIKE = 10;

/* A generator or a file of another name, which matters less than the features do. */
static const double OTHER_SOURCE = 0.5;

static double number_distance(const json_t *stored, double wanted) {
    if (!json_is_number(stored)) return 0;
    const double have = json_number_value(stored);
    if (have == wanted) return 0;
    return have > 0 && wanted > 0 ? fabs(log(have / wanted)) : UNLIKE;
}

/* An axis that the table lacks was added later, so its entries were measured at the default. */
static double axis_distance(const json_t *stored, const gt_case *spec, const gt_axis *axis) {
    const char *text = gt_case_text(spec, axis->name),
               *have = stored ? json_string_value(stored) : axis->preset;
    if (!text) return 0;
    if (gt_case_is_number(spec, axis->name))
        return number_distance(stored, gt_case_real(spec, axis->name));
    if (have && strcmp(have, basename(text)) == 0) return 0;
    return axis->type == GT_AXIS_CHOICE ? INFINITY : OTHER_SOURCE;
}

static double distance(const json_t *entry, const sweep_case *wanted) {
    if (strcmp(json_string_value(json_object_get(entry, "op")), gt_case_op(wanted->spec)->name) !=
        0)
        return INFINITY;
    const json_t *axes = json_object_get(entry, "axes"),
                 *features = json_object_get(entry, "features");
    double sum = 0;
    const gt_axis *axis = NULL;
    for (int i = 0; (axis = gt_case_axis(wanted->spec, i)); i++)
        sum += axis_distance(json_object_get(axes, axis->name), wanted->spec, axis);
    for (int i = 0; i < wanted->features.count; i++)
        sum += number_distance(json_object_get(features, wanted->features.items[i].name),
                               wanted->features.items[i].value);
    return sum;
}

static bool add_choice(json_t *choice, strings *out) {
    const char *variant = NULL, *params = NULL;
    if (json_unpack(choice, "{ss ss}", "variant", &variant, "params", &params) != 0) return false;
    *PUSH(out->items, out->count) = xformat("%s%s%s", variant, params[0] ? ":" : "", params);
    return true;
}

static bool read_entry(json_t *entry, const char **key, strings *candidates) {
    const char *op = NULL;
    json_t *winner = NULL, *fallbacks = NULL;
    bool sound = json_unpack(entry, "{ss ss s{} so s?o}", "op", &op, "key", key, "axes", "winner",
                             &winner, "fallbacks", &fallbacks) == 0 &&
                 add_choice(winner, candidates);
    for (size_t i = 0; sound && i < json_array_size(fallbacks); i++)
        sound = add_choice(json_array_get(fallbacks, i), candidates);
    return sound;
}

static gt_status search(json_t *table, const sweep_case *wanted, advice *out, gt_error *error) {
    const char *format = NULL, *device = NULL;
    json_int_t version = 0;
    json_t *entries = NULL;
    if (json_unpack(table, "{ss sI}", "format", &format, "version", &version) != 0 ||
        strcmp(format, TABLE_FORMAT) != 0 || version < 1)
        return GT_FAIL(error, GT_INVALID, "it is JSON, but not a tuning table");
    if (version > TABLE_VERSION)
        return GT_FAIL(
            error, GT_INVALID,
            "it has format version %lld, and this gputune reads up to %d; use a later gputune",
            version, TABLE_VERSION);
    if (json_unpack(table, "{ss so}", "device", &device, "entries", &entries) != 0 ||
        !json_is_array(entries))
        return GT_FAIL(error, GT_INVALID, "the table lacks its device or its entries");
    out->device = xstrdup(device);

    double nearest = INFINITY;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        const char *key = NULL;
        strings candidates = {0};
        const bool sound = read_entry(entry, &key, &candidates);
        const double how_far = sound ? distance(entry, wanted) : INFINITY;
        if (how_far < nearest) {
            const strings replaced = out->candidates;
            out->candidates = candidates;
            candidates = replaced;
            free(out->key);
            out->key = xstrdup(key);
            nearest = how_far;
        }
        strings_clear(&candidates);
        if (!sound)
            return GT_FAIL(
                error, GT_INVALID,
                "entry %zu needs an op, a key, axes, and a winner with its variant and params",
                i + 1);
    }
    return GT_OK;
}

gt_status table_lookup(const char *path, const sweep_case *wanted, advice *out, gt_error *error) {
    FILE *file = fopen(path, "re");
    if (!file) return GT_FAIL(error, GT_INVALID, "%s: %s", path, strerror(errno));
    /* Some editors add a BOM, which JSON does not allow. */
    int first = fgetc(file);
    if (first == 0xEF && fgetc(file) == 0xBB && fgetc(file) == 0xBF) first = fgetc(file);
    ungetc(first, file);
    json_error_t why;
    json_t *table = json_loadf(file, JSON_REJECT_DUPLICATES, &why);
    fclose(file);
    if (!table)
        return GT_FAIL(
            error, GT_INVALID,
            "%s:%d: not a whole JSON tuning table (%s); `gputune table --format json` writes one",
            path, why.line, why.text);
    const gt_status status = search(table, wanted, out, error);
    json_decref(table);
    return status == GT_OK ? GT_OK : GT_CONTEXT(error, status, "%s", path);
}

void advice_clear(advice *found) {
    free(found->device);
    free(found->key);
    strings_clear(&found->candidates);
    *found = (advice){0};
}

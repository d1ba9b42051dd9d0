#include "harness/store/axes.h"

#include "harness/util/alloc.h"
#include "harness/util/json.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

gt_status axes_to_case(const gt_op *op, const named_values *axes, gt_case **out, gt_error *error) {
    gt_case *spec = NULL;
    gt_status status = gt_case_create(op, &spec, error);
    for (size_t i = 0; i < axes->count && status == GT_OK; i++)
        if (!axes->items[i].is_file)
            status = gt_case_set(spec, axes->items[i].name, axes->items[i].text, error);
    if (status == GT_OK)
        *out = spec;
    else
        gt_case_free(spec);
    return status;
}

static gt_status add_axis(json_t *list, const gt_axis *axis, const char *by_default,
                          gt_error *error) {
    json_t *choices = json_array();
    int failed = 0;
    for (const char *const *choice = axis->choices; choice && *choice; choice++)
        failed |= json_array_append_new(choices, json_text(*choice));
    failed |= json_array_append_new(
        list, json_pack("{so si si sf sf so so so}", "name", json_text(axis->name), "type",
                        axis->type, "match", axis->match, "min", fmax(axis->min, -DBL_MAX), "max",
                        fmin(axis->max, DBL_MAX), "choices", choices, "preset",
                        json_text(axis->preset), "default", json_text(by_default)));
    return failed ? GT_FAIL(error, GT_NO_MEMORY, "out of memory") : GT_OK;
}

/* A default can depend on other axes, as a tolerance does on the dtype. */
static gt_status add_with_default(json_t *list, const gt_case *spec, const gt_axis *axis,
                                  gt_error *error) {
    gt_case *rest = NULL;
    gt_status status = gt_case_create(gt_case_op(spec), &rest, error);
    const gt_axis *other = NULL;
    for (int i = 0; status == GT_OK && (other = gt_case_axis(spec, i)); i++)
        if (other != axis && !gt_case_is_file(spec, other->name) && gt_case_text(spec, other->name))
            status = gt_case_set(rest, other->name, gt_case_text(spec, other->name), error);
    /* The other values may make no case without this one. Its preset then stands. */
    if (status == GT_OK)
        status = add_axis(list, axis,
                          gt_case_settle(rest, NULL) == GT_OK ? gt_case_text(rest, axis->name)
                                                              : axis->preset,
                          error);
    gt_case_free(rest);
    return status;
}

static gt_status hand_over(json_t *list, gt_status status, json_t **out) {
    if (status == GT_OK)
        *out = list;
    else
        json_decref(list);
    return status;
}

gt_status axes_describe(const gt_case *spec, json_t **out, gt_error *error) {
    json_t *list = json_array();
    gt_status status = GT_OK;
    const gt_axis *axis = NULL;
    for (int i = 0; status == GT_OK && (axis = gt_case_axis(spec, i)); i++)
        status = add_with_default(list, spec, axis, error);
    return hand_over(list, status, out);
}

/* A key names only the axes that are not at their defaults. */
static const char *default_among(const device_results *device, const char *op, const char *name) {
    char *word = xformat(" %s=", name);
    const named_value *found = NULL;
    for (size_t i = 0; i < device->count && !found; i++)
        if (strcmp(device->cases[i].op, op) == 0 && !strstr(device->cases[i].key, word))
            found = values_named(&device->cases[i].axes, name);
    free(word);
    return found ? found->text : NULL;
}

static gt_status infer(const device_results *device, const case_results *of, json_t **out,
                       gt_error *error) {
    json_t *list = json_array();
    gt_status status = GT_OK;
    for (size_t i = 0; i < of->axes.count && status == GT_OK; i++) {
        const named_value *value = &of->axes.items[i];
        const bool is_common =
            strcmp(value->name, "data") == 0 || strcmp(value->name, "cache") == 0;
        const gt_axis axis = {.name = value->name,
                              .type = value->is_file         ? GT_AXIS_FILE
                                      : isnan(value->number) ? GT_AXIS_CHOICE
                                                             : GT_AXIS_REAL,
                              .min = -DBL_MAX,
                              .max = DBL_MAX,
                              .match = is_common ? GT_MATCH_PREFERRED : value->rule};
        status = add_axis(list, &axis, default_among(device, of->op, value->name), error);
    }
    return hand_over(list, status, out);
}

gt_status axes_recall(const gt_registry *registry, const device_results *device,
                      const case_results *of, json_t **out, gt_error *error) {
    if (of->described_axes[0]) {
        *out = json_loads(of->described_axes, 0, NULL);
        return *out
                   ? GT_OK
                   : GT_FAIL(error, GT_INVALID, "the database's axes of %s are damaged", of->label);
    }
    const gt_op *op = NULL;
    gt_case *spec = NULL;
    if (gt_registry_find_op(registry, of->op, &op, NULL) != GT_OK ||
        axes_to_case(op, &of->axes, &spec, NULL) != GT_OK)
        return infer(device, of, out, error);
    const gt_status status = axes_describe(spec, out, error);
    gt_case_free(spec);
    return status;
}

#include "harness/cases/cases.h"

#include "harness/config/values.h"
#include "harness/util/hash.h"
#include "harness/util/shell.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* JSON objects serve as hash tables. */
typedef struct expansion {
    bool has_gpu;
    json_t *file_hashes; /* by path */
    json_t *keys;        /* seen in this group */
} expansion;

static bool has_fixed_input(const gt_op *op) {
    for (const gt_port *port = op->ports; port->name; port++)
        if (port->role == GT_FIXED) return true;
    return false;
}

static gt_status choose(const group *from, size_t index, bool has_gpu, gt_case **out,
                        gt_error *error) {
    GT_TRY(gt_case_create(from->op, out, error));
    for (size_t i = from->axis_count; i-- > 0; index /= from->axes[i].values.count)
        GT_TRY(gt_case_set(*out, from->axes[i].axis->name,
                           from->axes[i].values.items[index % from->axes[i].values.count], error));
    if (!has_gpu) GT_TRY(gt_case_set_default(*out, "data", "host", error));
    if (gt_case_is_set(*out, "reuse") && !has_fixed_input(from->op))
        GT_TRY(gt_case_set(*out, "reuse", "1", error));
    return gt_case_settle(*out, error);
}

static gt_status add_file_to_key(expansion *state, const char *axis, const char *path, char **key,
                                 gt_error *error) {
    if (!json_object_get(state->file_hashes, path)) {
        digest hash;
        GT_TRY(hash_file(path, &hash, error));
        if (json_object_set_new_nocheck(state->file_hashes, path, json_string(hash.hex)) != 0)
            return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    }
    xappend(key, " %s=#%s", axis, json_string_value(json_object_get(state->file_hashes, path)));
    return GT_OK;
}

/* A file's own name, unless another in the group has it too. */
static const char *short_name(const group *within, const char *path) {
    for (const axis_values *each = within->axes; each < within->axes + within->axis_count; each++)
        for (size_t i = 0; i < each->values.count; i++)
            if (strcmp(basename(each->values.items[i]), basename(path)) == 0 &&
                strcmp(each->values.items[i], path) != 0)
                return path;
    return basename(path);
}

static gt_status name_case(expansion *state, sweep_case *item, gt_error *error) {
    const char *op = gt_case_op(item->spec)->name;
    item->key = xstrdup(op);
    item->label = xstrdup(op);
    item->arguments = xstrdup(op);
    const gt_axis *axis = NULL;
    for (int i = 0; (axis = gt_case_axis(item->spec, i)); i++) {
        if (!gt_case_is_set(item->spec, axis->name)) continue;
        const char *text = gt_case_text(item->spec, axis->name);
        const bool is_file = gt_case_is_file(item->spec, axis->name);
        if (is_file)
            GT_TRY(add_file_to_key(state, axis->name, text, &item->key, error));
        else if (!gt_case_is_default(item->spec, axis->name))
            xappend(&item->key, " %s=%s", axis->name, text);
        xappend(&item->label, " %s=%s", axis->name, is_file ? short_name(item->group, text) : text);
        char *word = xformat("%s=%s", axis->name, text);
        shell_append(&item->arguments, word);
        free(word);
    }
    return GT_OK;
}

static gt_status describe(sweep_case *item, gt_error *error) {
    const gt_op *op = gt_case_op(item->spec);
    gt_problem problem = {.spec = item->spec};
    const gt_status status = op->describe(&problem, error);
    item->flops = problem.flops;
    item->bytes = problem.bytes;
    item->features = problem.features;
    if (op->release) op->release(&problem);
    return status;
}

static void clear_case(sweep_case *item) {
    gt_case_free(item->spec);
    free(item->key);
    free(item->label);
    free(item->arguments);
}

static gt_status add_case(expansion *state, const group *from, size_t index, cases *out,
                          gt_error *error) {
    sweep_case *item = PUSH(out->items, out->count);
    item->group = from;
    GT_TRY(choose(from, index, state->has_gpu, &item->spec, error));
    GT_TRY(name_case(state, item, error));
    if (json_object_get(state->keys, item->key)) {
        clear_case(&out->items[--out->count]);
        return GT_OK;
    }
    if (json_object_set_new_nocheck(state->keys, item->key, json_true()) != 0)
        return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    return describe(item, error);
}

static double grid_size(const group *of) {
    double size = 1;
    for (size_t i = 0; i < of->axis_count; i++) size *= (double)of->axes[i].values.count;
    return size;
}

gt_status cases_expand(const groups *from, bool has_gpu, cases *out, gt_error *error) {
    double total = 0;
    for (size_t i = 0; i < from->count; i++) total += grid_size(&from->items[i]);
    if (total > MOST_CASES)
        return GT_FAIL(error, GT_INVALID,
                       "that is %.0f cases, and a sweep takes at most %d: use fewer values, or a "
                       "factor such as 1..4096:x4",
                       total, MOST_CASES);

    expansion state = {has_gpu, json_object(), json_object()};
    gt_status status = GT_OK;
    for (size_t g = 0; g < from->count && status == GT_OK; g++) {
        const group *each = &from->items[g];
        json_object_clear(state.keys);
        for (size_t i = 0; i < (size_t)grid_size(each) && status == GT_OK; i++)
            status = add_case(&state, each, i, out, error);
        if (status != GT_OK && each->origin)
            gt_error_prefix(error, "%s: [%s]", each->origin, each->name);
    }
    json_decref(state.file_hashes);
    json_decref(state.keys);
    return status;
}

void cases_clear(cases *list) {
    for (size_t i = 0; i < list->count; i++) clear_case(&list->items[i]);
    free(list->items);
    *list = (cases){0};
}

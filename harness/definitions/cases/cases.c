#include "harness/definitions/cases/cases.h"

#include "harness/definitions/language/c_source.h"
#include "harness/library/compile/includes.h"
#include "harness/library/core/layout.h"
#include "harness/library/inputs/source.h"
#include "harness/util/shell.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static gt_status finish(gt_case *spec, bool has_gpu, gt_error *error) {
    if (!has_gpu) GT_TRY(gt_case_set_default(spec, "data", "host", error));
    if (gt_case_is_set(spec, "reuse") && !gt_op_has_role(gt_case_op(spec), GT_FIXED))
        GT_TRY(gt_case_set(spec, "reuse", "1", error));
    return gt_case_settle(spec, error);
}

static gt_status remember(json_t **table, const char *key, const char *value, gt_error *error) {
    if (!*table) *table = json_object();
    return json_object_set_new_nocheck(*table, key, json_string_nocheck(value)) == 0
               ? GT_OK
               : GT_FAIL(error, GT_NO_MEMORY, "out of memory");
}

static const char *recall(const json_t *table, const char *key) {
    return json_string_value(json_object_get(table, key));
}

static gt_status digest_with_includes(const char *path, digest *out, gt_error *error) {
    char resolved[PATH_MAX];
    struct stat info;
    if (!realpath(path, resolved) || stat(resolved, &info) != 0)
        return GT_FAIL(error, GT_INVALID, "%s: %s", path, strerror(errno));
    if (!S_ISREG(info.st_mode) || info.st_size > GT_MOST_CODE_BYTES)
        return GT_FAIL(error, GT_INVALID, "%s: name a file of C or C++, of up to 1 MiB", path);
    pool memory = {0};
    gt_source source = {.path = resolved};
    source_hash hash = {0};
    gt_status status = c_read_file(&memory, path, &source.text, error);
    if (status == GT_OK) status = includes_hash(&source, NULL, NULL, &hash, error);
    *out = hash.text;
    pool_clear(&memory);
    return status;
}

static gt_status add_file_to_key(cases *list, const gt_axis *axis, const char *path, char **key,
                                 gt_error *error) {
    if (!recall(list->file_hashes, path)) {
        digest hash;
        GT_TRY((axis->is_code ? digest_with_includes : source_digest)(path, &hash, error));
        GT_TRY(remember(&list->file_hashes, path, hash.hex, error));
    }
    xappend(key, " %s=#%s", axis->name, recall(list->file_hashes, path));
    return GT_OK;
}

/* A file goes by its own name, unless another has that too. */
static gt_status note_file_names(cases *list, const group *within, gt_error *error) {
    for (const axis_values *each = within->axes; each < within->axes + within->axis_count; each++) {
        for (size_t i = 0; i < each->values.count && each->axis->type == GT_AXIS_FILE; i++) {
            const char *path = each->values.items[i], *known = recall(list->paths, basename(path));
            GT_TRY(remember(&list->paths, basename(path),
                            !known || strcmp(known, path) == 0 ? path : "", error));
        }
    }
    return GT_OK;
}

static const char *short_name(const cases *list, const char *path) {
    const char *known = recall(list->paths, basename(path));
    return known && !known[0] ? path : basename(path);
}

static gt_status name_case(cases *list, sweep_case *item, gt_error *error) {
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
            GT_TRY(add_file_to_key(list, axis, text, &item->key, error));
        else if (!gt_case_is_default(item->spec, axis->name))
            xappend(&item->key, " %s=%s", axis->name, text);
        xappend(&item->label, " %s=%s", axis->name, is_file ? short_name(list, text) : text);
        char *word = xformat("%s=%s", axis->name, text);
        shell_append(&item->arguments, word);
        free(word);
    }
    for (size_t i = 0; list->plugins && i < list->plugins->count; i++) {
        shell_append(&item->arguments, "--plugin");
        shell_append(&item->arguments, list->plugins->items[i]);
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
    GT_TRY(status);
    const gt_port *ports = gt_case_ports(item->spec);
    for (int i = 0; ports[i].name; i++) {
        if (check_dtype(&problem.operands[i], ports[i].name, error) != GT_OK)
            return GT_CONTEXT(error, GT_INVALID, "%s", item->label);
        if (gt_operand_bytes(&problem.operands[i]) == SIZE_MAX)
            return GT_FAIL(error, GT_INVALID, "%s: the size of %s overflows", item->label,
                           ports[i].name);
    }
    return GT_OK;
}

static void clear_case(sweep_case *item) {
    gt_case_free(item->spec);
    free(item->key);
    free(item->label);
    free(item->arguments);
}

/* Leaves *is_new false if the group has the case already. */
static gt_status complete(cases *list, sweep_case *item, bool *is_new, gt_error *error) {
    GT_TRY(finish(item->spec, list->has_gpu, error));
    GT_TRY(name_case(list, item, error));
    char *key = xformat("%p %s", (const void *)item->group, item->key);
    *is_new = !recall(list->keys, key);
    const gt_status status = remember(&list->keys, key, "", error);
    free(key);
    return status == GT_OK && *is_new ? describe(item, error) : status;
}

gt_status cases_add(cases *list, const group *within, gt_case *spec, gt_error *error) {
    sweep_case item = {.spec = spec, .group = within, .section = within->name};
    bool is_new = false;
    const gt_status status = complete(list, &item, &is_new, error);
    if (status == GT_OK && is_new)
        *PUSH(list->items, list->count) = item;
    else
        clear_case(&item);
    return status;
}

static gt_status add_from_grid(cases *list, const group *from, size_t index, gt_error *error) {
    gt_case *spec = NULL;
    gt_status status = gt_case_create(from->op, &spec, error);
    for (size_t i = from->axis_count; status == GT_OK && i-- > 0;
         index /= from->axes[i].values.count)
        status = gt_case_set(spec, from->axes[i].axis->name,
                             from->axes[i].values.items[index % from->axes[i].values.count], error);
    if (status == GT_OK) return cases_add(list, from, spec, error);
    gt_case_free(spec);
    return status;
}

gt_status cases_expand(const groups *from, bool has_gpu, cases *out, gt_error *error) {
    out->has_gpu = has_gpu;
    for (size_t g = 0; g < from->count; g++) GT_TRY(note_file_names(out, &from->items[g], error));
    for (const group *each = from->items; each < from->items + from->count; each++) {
        gt_status status = GT_OK;
        for (size_t i = 0; i < (size_t)group_size(each) && status == GT_OK; i++)
            status = add_from_grid(out, each, i, error);
        if (status != GT_OK)
            return each->origin ? GT_CONTEXT(error, status, "%s: [%s]", each->origin, each->name)
                                : status;
    }
    return GT_OK;
}

gt_status cases_keep_shard(cases *list, shard part, gt_error *error) {
    json_t *is_ours = NULL;
    gt_status status = GT_OK;
    size_t kept = 0;
    for (int64_t i = 0; i < (int64_t)list->count; i++) {
        sweep_case *item = &list->items[i];
        /* Each deal starts one shard further on, so that none gets only an axis's largest value. */
        const bool is_dealt = (i + i / part.count) % part.count == part.index;
        if (status == GT_OK && !recall(is_ours, item->key))
            status = remember(&is_ours, item->key, is_dealt ? "yes" : "", error);
        const char *answer = recall(is_ours, item->key);
        if (answer && answer[0])
            list->items[kept++] = *item;
        else
            clear_case(item);
    }
    list->count = kept;
    json_decref(is_ours);
    return status;
}

void cases_clear(cases *list) {
    for (size_t i = 0; i < list->count; i++) clear_case(&list->items[i]);
    free(list->items);
    json_decref(list->file_hashes);
    json_decref(list->paths);
    json_decref(list->keys);
    *list = (cases){0};
}

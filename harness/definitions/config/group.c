#include "harness/definitions/config/group.h"

#include "harness/definitions/config/values.h"
#include "harness/library/core/text.h"
#include "harness/library/inputs/source.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static char *resolve(const char *folder, const char *path) {
    pool memory = {0};
    char *resolved = xstrdup(path_from(&memory, folder, path));
    pool_clear(&memory);
    return resolved;
}

static gt_status check_file(const gt_axis *axis, const char *given, const char *path,
                            gt_error *error) {
    struct stat info;
    const array_source source = source_parse(path);
    if (stat(source.path, &info) == 0) {
        if (S_ISREG(info.st_mode)) return GT_OK;
        return GT_FAIL(error, GT_INVALID, "%s=%s: that is %s; name an ordinary file", axis->name,
                       path, S_ISDIR(info.st_mode) ? "a folder" : "a pipe or a device");
    }
    if (!axis->choices || strpbrk(given, "./"))
        return GT_FAIL(error, GT_INVALID, "%s=%s: %s", axis->name, path, strerror(errno));
    text_options options = {.given = given};
    text_offer_all(&options, axis->choices);
    text_offer(&options, "or the path of a file");
    text_unknown(&options, axis->name, error);
    return GT_INVALID;
}

static gt_status fill_axis(group *into, gt_case *scratch, const char *name, const char *text,
                           const char *folder, gt_error *error) {
    const gt_axis *axis = NULL;
    GT_TRY(gt_case_find_axis(scratch, name, &axis, error));
    for (size_t i = 0; i < into->axis_count; i++)
        if (into->axes[i].axis == axis)
            return GT_FAIL(error, GT_INVALID,
                           "%s is given twice; list its values once, with commas between them",
                           axis->name);
    axis_values *slot = PUSH(into->axes, into->axis_count);
    slot->axis = axis;

    /* The shell has already taken the quotes off a path with a comma in it. */
    struct stat info;
    char *whole = resolve(folder, text);
    const array_source source = source_parse(whole);
    const bool is_one_file = axis->type == GT_AXIS_FILE && stat(source.path, &info) == 0 &&
                             S_ISREG(info.st_mode) && !(source.name && strchr(source.name, ','));
    free(whole);
    if (is_one_file)
        strings_add(&slot->values, text);
    else
        GT_TRY(values_expand(axis, text, &slot->values, error));

    for (char **value = slot->values.items; value < slot->values.items + slot->values.count;
         value++) {
        GT_TRY(gt_case_set(scratch, axis->name, *value, error));
        if (!gt_case_is_file(scratch, axis->name)) continue;
        free(*value);
        *value = resolve(folder, gt_case_text(scratch, axis->name));
        GT_TRY(check_file(axis, gt_case_text(scratch, axis->name), *value, error));
    }
    return GT_OK;
}

gt_status group_set_axis(group *into, const char *name, const char *text, const char *folder,
                         gt_error *error) {
    gt_case *scratch = NULL;
    GT_TRY(gt_case_create(into->op, &scratch, error));
    const gt_status status = fill_axis(into, scratch, name, text, folder, error);
    gt_case_free(scratch);
    return status;
}

gt_status groups_from_words(const gt_registry *registry, char *const *words, int count, groups *out,
                            gt_error *error) {
    group *added = PUSH(out->items, out->count);
    GT_TRY(gt_registry_find_op(registry, words[0], &added->op, error));
    for (int i = 1; i < count; i++) {
        const char *equals = strchr(words[i], '=');
        if (!equals || equals == words[i])
            return GT_FAIL(error, GT_INVALID,
                           "'%s' is not AXIS=VALUES; `gputune list %s` shows the axes", words[i],
                           words[0]);
        char *name = xformat("%.*s", (int)(equals - words[i]), words[i]);
        const gt_status status = group_set_axis(added, name, equals + 1, "", error);
        free(name);
        GT_TRY(status);
    }
    return check_case_count(group_size(added), error);
}

double group_size(const group *of) {
    double size = 1;
    for (size_t i = 0; i < of->axis_count; i++) size *= (double)of->axes[i].values.count;
    return size;
}

gt_status check_case_count(double count, gt_error *error) {
    if (count <= MOST_CASES) return GT_OK;
    return GT_FAIL(error, GT_INVALID,
                   "that is %.0f cases, and a sweep takes at most %d: use fewer values, or a "
                   "factor such as 1..4096:x4",
                   count, MOST_CASES);
}

void groups_clear(groups *list) {
    for (size_t g = 0; g < list->count; g++) {
        group *item = &list->items[g];
        for (size_t i = 0; i < item->axis_count; i++) strings_clear(&item->axes[i].values);
        strings_clear(&item->settings.variants);
        free(item->axes);
        free(item->name);
        free(item->origin);
    }
    free(list->items);
    *list = (groups){0};
}

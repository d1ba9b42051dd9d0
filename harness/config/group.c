#include "harness/config/group.h"

#include "harness/config/values.h"
#include "harness/core/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

const char *const setting_names[] = {"variants", "timeout", "seed", "power", "search", NULL};

gt_status settings_set(settings *into, const char *name, const char *text, gt_error *error) {
    if (strcasecmp(name, "timeout") == 0)
        return values_duration("timeout", text, &into->timeout, error);
    if (strcasecmp(name, "seed") == 0) {
        into->has_seed = true;
        return values_whole("seed", text, LARGEST_SEED, &into->seed, error);
    }
    if (strcasecmp(name, "search") == 0) {
        GT_TRY(values_whole("search", text, MOST_SEARCHED, &into->search, error));
        return into->search ? GT_OK
                            : GT_FAIL(error, GT_INVALID,
                                      "search is 0: at least one candidate must be tried");
    }
    if (strcasecmp(name, "power") == 0) {
        into->power = strcasecmp(text, "all") == 0;
        return into->power || strcasecmp(text, "long") == 0
                   ? GT_OK
                   : GT_FAIL(error, GT_INVALID, "power is '%.40s': it must be all or long", text);
    }
    if (strcasecmp(name, "variants") != 0) return GT_DECLINED;
    const gt_status status = values_split(text, &into->variants, error);
    return status == GT_OK ? GT_OK : GT_CONTEXT(error, status, "variants");
}

settings settings_combine(const settings *over, const settings *own) {
    static const double DEFAULT_TIMEOUT_S = 30;
    return (settings){.variants = over->variants.count ? over->variants : own->variants,
                      .power = over->power || own->power,
                      .timeout = over->timeout  ? over->timeout
                                 : own->timeout ? own->timeout
                                                : DEFAULT_TIMEOUT_S,
                      .search = over->search ? over->search : own->search,
                      .has_seed = true,
                      .seed = settings_seed(over->has_seed ? over : own)};
}

gt_status pattern_check(const gt_registry *registry, const gt_op *op, const char *pattern,
                        gt_error *error) {
    return strcmp(pattern, WINNER_PATTERN) == 0
               ? GT_OK
               : gt_registry_find_candidate(registry, op, pattern, &(gt_candidate){0}, error);
}

static char *resolve(const char *folder, const char *path) {
    const char *home = getenv("HOME");
    if (home && strncmp(path, "~/", 2) == 0) return xformat("%s%s", home, path + 1);
    return xformat("%s%s", path[0] == '/' ? "" : folder, path);
}

static gt_status check_file(const gt_axis *axis, const char *given, const char *path,
                            gt_error *error) {
    struct stat info;
    if (stat(path, &info) == 0) {
        if (S_ISREG(info.st_mode)) return GT_OK;
        return GT_FAIL(error, GT_INVALID, "%s=%s: that is %s; name an ordinary file", axis->name,
                       path, S_ISDIR(info.st_mode) ? "a folder" : "a pipe or a device");
    }
    if (!axis->choices || strpbrk(given, "./"))
        return GT_FAIL(error, GT_INVALID, "%s=%s: %s", axis->name, path, strerror(errno));
    gt_text_options options = {.given = given};
    gt_text_offer_all(&options, axis->choices);
    gt_text_offer(&options, "or the path of a file");
    gt_text_unknown(&options, axis->name, error);
    return GT_INVALID;
}

static gt_status fill_axis(group *into, gt_case *trial, const char *name, const char *text,
                           const char *folder, gt_error *error) {
    const gt_axis *axis = NULL;
    GT_TRY(gt_case_find_axis(trial, name, &axis, error));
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
    const bool is_one_file =
        axis->type == GT_AXIS_FILE && stat(whole, &info) == 0 && S_ISREG(info.st_mode);
    free(whole);
    if (is_one_file)
        strings_add(&slot->values, text);
    else
        GT_TRY(values_expand(axis, text, &slot->values, error));

    for (char **value = slot->values.items; value < slot->values.items + slot->values.count;
         value++) {
        GT_TRY(gt_case_set(trial, axis->name, *value, error));
        if (!gt_case_is_file(trial, axis->name)) continue;
        free(*value);
        *value = resolve(folder, gt_case_text(trial, axis->name));
        GT_TRY(check_file(axis, gt_case_text(trial, axis->name), *value, error));
    }
    return GT_OK;
}

gt_status group_set_axis(group *into, const char *name, const char *text, const char *folder,
                         gt_error *error) {
    gt_case *trial = NULL;
    GT_TRY(gt_case_create(into->op, &trial, error));
    const gt_status status = fill_axis(into, trial, name, text, folder, error);
    gt_case_free(trial);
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

#include "harness/definitions/config/config.h"

#include "harness/definitions/config/values.h"
#include "harness/definitions/language/ini.h"
#include "harness/library/core/text.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

typedef struct parser {
    const gt_registry *registry;
    const char *folder;
    const strings *only; /* NULL, or the operations whose sections count */
    const char *defined; /* the operation of the latest definition */
    json_t *origins;     /* of the groups, by name */
    double case_count;
    groups *out;
    gt_error *error;
} parser;

static bool resembles_axis(const gt_op *op, const char *name) {
    gt_case *model = NULL;
    if (gt_case_create(op, &model, NULL) != GT_OK) return true;
    text_options options = {.given = name};
    for (int i = 0; gt_case_axis(model, i); i++) text_offer(&options, gt_case_axis(model, i)->name);
    gt_case_free(model);
    return options.closest != NULL;
}

static gt_status apply_axis(const parser *in, group *section, const ini_entry *item) {
    const gt_status status = group_set_axis(section, item->key, item->value, in->folder, in->error);
    text_options options = {.given = item->key};
    text_offer_all(&options, setting_names);
    if (status != GT_OK && options.closest && !resembles_axis(section->op, item->key))
        text_unknown(&options, "setting", in->error);
    return status;
}

static bool has_axis(const gt_op *op, const char *name) {
    for (const gt_axis *axis = op->axes; axis && axis->name; axis++)
        if (strcmp(axis->name, name) == 0) return true;
    return false;
}

/* An axis comes before a setting of the same name, and two axes may differ only in capitals. */
static gt_status apply(const parser *in, const ini_section *from, group *section,
                       const ini_entry *item) {
    const ini_entry *first = ini_find(from, item->key);
    const bool is_axis = has_axis(section->op, item->key);
    if (first != item &&
        !(is_axis && has_axis(section->op, first->key) && strcmp(first->key, item->key) != 0))
        return GT_FAIL(in->error, GT_INVALID, "%s is already set on line %ld", item->key,
                       first->line);
    if (strcasecmp(item->key, "op") == 0) return GT_OK;
    const gt_status status =
        is_axis ? GT_DECLINED : settings_set(&section->settings, item->key, item->value, in->error);
    if (status == GT_DECLINED) return apply_axis(in, section, item);
    const strings *patterns = &section->settings.variants;
    for (size_t i = 0;
         i < patterns->count && status == GT_OK && strcasecmp(item->key, "variants") == 0; i++)
        GT_TRY(pattern_check(in->registry, section->op, patterns->items[i], in->error));
    return status;
}

/* Like any other value, the name may be quoted or in capitals. */
static gt_status find_op(const parser *in, const char *value, const gt_op **out) {
    strings names = {0};
    const char *name =
        values_split(value, &names, NULL) == GT_OK && names.count == 1 ? names.items[0] : value;
    int i = 0;
    while ((*out = gt_registry_op(in->registry, i)) && strcasecmp((*out)->name, name) != 0) i++;
    strings_clear(&names);
    return *out ? GT_OK : gt_registry_find_op(in->registry, value, out, in->error);
}

static gt_status refuse_nameless(const parser *in, const ini_section *from) {
    if (in->defined) return GT_OK;
    const gt_op *any = gt_registry_op(in->registry, 0);
    return GT_FAIL(in->error, GT_INVALID, "[%s] names no operation; add a line such as 'op = %s'",
                   from->name, any ? any->name : "NAME");
}

static gt_status read_group(parser *in, const ini_section *from) {
    const char *earlier = json_string_value(json_object_get(in->origins, from->name));
    const ini_entry *op = ini_find(from, "op");
    if (earlier)
        return GT_FAIL(in->error, GT_INVALID,
                       "%s: [%s] is already at %s; give each section its own name", from->origin,
                       from->name, earlier);
    if (json_object_set_new_nocheck(in->origins, from->name, json_string_nocheck(from->origin)) !=
        0)
        return GT_FAIL(in->error, GT_NO_MEMORY, "out of memory");
    group *section = PUSH(in->out->items, in->out->count);
    section->name = xstrdup(from->name);
    section->origin = xstrdup(from->origin);
    GT_TRY(ini_refuse_misspelt(from, in->error));
    if (!op) GT_TRY(at_origin(from->origin, refuse_nameless(in, from), in->error));
    GT_TRY(at_origin(op ? op->origin : from->origin,
                     find_op(in, op ? op->value : in->defined, &section->op), in->error));
    for (const ini_entry *item = from->entries; item; item = item->next)
        GT_TRY(at_origin(item->origin, apply(in, from, section, item), in->error));
    in->case_count += group_size(section);
    return check_case_count(in->case_count, in->error) == GT_OK
               ? GT_OK
               : GT_CONTEXT(in->error, GT_INVALID, "%s: with [%s]", section->origin, section->name);
}

static bool is_wanted(const parser *in, const ini_section *from) {
    const ini_entry *op = ini_find(from, "op");
    return !in->only || (op && strings_has(in->only, op->value));
}

static gt_status read_sections(parser *in, const ini_section *first, strings *defined) {
    for (const ini_section *from = first; from; from = from->next) {
        const ini_entry *extended =
            from->kind == SECTION_VARIANT ? ini_find(from, "operation") : NULL;
        if (from->kind == SECTION_GROUP && is_wanted(in, from)) GT_TRY(read_group(in, from));
        if (from->kind != SECTION_OPERATION && !extended) continue;
        in->defined = extended ? extended->value : from->name;
        strings_add_new(defined, in->defined);
    }
    for (size_t i = 0, given = in->out->count; i < defined->count && given == 0; i++)
        GT_TRY(groups_from_words(in->registry, &defined->items[i], 1, in->out, in->error));
    return GT_OK;
}

gt_status config_read(const gt_registry *registry, const char *path, groups *out, gt_error *error) {
    return config_read_only(registry, path, NULL, out, error);
}

gt_status config_read_only(const gt_registry *registry, const char *path, const strings *operations,
                           groups *out, gt_error *error) {
    pool memory = {0};
    strings defined = {0};
    ini_section *first = NULL;
    parser in = {.registry = registry,
                 .folder = pool_format(&memory, "%.*s", (int)(basename(path) - path), path),
                 .only = operations,
                 .origins = json_object(),
                 .out = out,
                 .error = error};
    gt_status status = ini_read(&memory, path, &first, error);
    if (status == GT_OK) status = read_sections(&in, first, &defined);
    if (status == GT_OK && out->count == 0)
        status = GT_FAIL(error, GT_INVALID, "%s: it has no sections, so there is nothing to sweep",
                         path);
    json_decref(in.origins);
    strings_clear(&defined);
    pool_clear(&memory);
    return status;
}

bool config_has_definitions(const char *path) {
    pool memory = {0};
    struct stat info;
    ini_section *section = NULL;
    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode) ||
        ini_read(&memory, path, &section, NULL) != GT_OK)
        section = NULL;
    while (section && section->kind == SECTION_GROUP) section = section->next;
    pool_clear(&memory);
    return section != NULL;
}

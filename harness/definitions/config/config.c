#include "harness/definitions/config/config.h"

#include "harness/definitions/config/values.h"
#include "harness/library/core/text.h"
#include <gputune/text.h>

#include <ini.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct entry {
    char *name, *value;
    long line;
} entry;

typedef struct parser {
    const gt_registry *registry;
    const char *path;
    char *folder;
    gt_lines *lines;
    groups *out;
    entry *entries; /* of the open section, held back because `op` may come after the axes */
    size_t entry_count;
    json_t *origins; /* of the sections, by name */
    double case_count;
    gt_status status;
    gt_error *error;
} parser;

static gt_status at_line(const parser *in, long line, gt_status status) {
    return status == GT_OK ? GT_OK : GT_CONTEXT(in->error, status, "%s:%ld", in->path, line);
}

static bool resembles_axis(const gt_op *op, const char *name) {
    gt_case *model = NULL;
    if (gt_case_create(op, &model, NULL) != GT_OK) return true;
    text_options options = {.given = name};
    for (int i = 0; gt_case_axis(model, i); i++) text_offer(&options, gt_case_axis(model, i)->name);
    gt_case_free(model);
    return options.closest != NULL;
}

static gt_status apply_axis(const parser *in, group *section, const entry *item) {
    const gt_status status =
        group_set_axis(section, item->name, item->value, in->folder, in->error);
    text_options options = {.given = item->name};
    text_offer_all(&options, setting_names);
    if (status != GT_OK && options.closest && !resembles_axis(section->op, item->name))
        text_unknown(&options, "setting", in->error);
    return status;
}

static gt_status apply(const parser *in, group *section, const entry *item) {
    const gt_status status = settings_set(&section->settings, item->name, item->value, in->error);
    if (status == GT_DECLINED) return apply_axis(in, section, item);
    const strings *patterns = &section->settings.variants;
    for (size_t i = 0;
         i < patterns->count && status == GT_OK && strcasecmp(item->name, "variants") == 0; i++)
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

static gt_status close_section(parser *in) {
    if (in->out->count == 0) return GT_OK;
    group *section = &in->out->items[in->out->count - 1];
    for (size_t i = 0; i < in->entry_count; i++)
        if (strcasecmp(in->entries[i].name, "op") == 0)
            GT_TRY(
                at_line(in, in->entries[i].line, find_op(in, in->entries[i].value, &section->op)));
    if (!section->op)
        return GT_FAIL(in->error, GT_INVALID,
                       "%s: [%s] names no operation; add a line such as 'op = %s'", section->origin,
                       section->name, gt_registry_op(in->registry, 0)->name);
    for (size_t i = 0; i < in->entry_count; i++)
        if (strcasecmp(in->entries[i].name, "op") != 0)
            GT_TRY(at_line(in, in->entries[i].line, apply(in, section, &in->entries[i])));
    in->case_count += group_size(section);
    return check_case_count(in->case_count, in->error) == GT_OK
               ? GT_OK
               : GT_CONTEXT(in->error, GT_INVALID, "%s: with [%s]", section->origin, section->name);
}

static void forget_entries(parser *in) {
    for (size_t i = 0; i < in->entry_count; i++) {
        free(in->entries[i].name);
        free(in->entries[i].value);
    }
    free(in->entries);
    in->entries = NULL;
    in->entry_count = 0;
}

static gt_status open_section(parser *in, const char *header) {
    GT_TRY(close_section(in));
    forget_entries(in);
    const char *name = header + 1 + strspn(header + 1, " \t");
    int length = (int)strcspn(name, "]");
    const char *after = name[length] ? name + length + 1 + strspn(name + length + 1, " \t") : "?";
    while (length && strchr(" \t", name[length - 1])) length--;

    group *section = PUSH(in->out->items, in->out->count);
    section->name = xformat("%.*s", length, name);
    section->origin = xformat("%s:%ld", in->path, gt_lines_number(in->lines));
    if (length == 0 || !strchr(";#", *after))
        return GT_FAIL(in->error, GT_INVALID, "%s: a section starts with a line like [name]",
                       section->origin);
    const char *earlier = json_string_value(json_object_get(in->origins, section->name));
    if (earlier)
        return GT_FAIL(in->error, GT_INVALID,
                       "%s: [%s] is already at %s; give each section its own name", section->origin,
                       section->name, earlier);
    return json_object_set_new_nocheck(in->origins, section->name,
                                       json_string_nocheck(section->origin)) == 0
               ? GT_OK
               : GT_FAIL(in->error, GT_NO_MEMORY, "out of memory");
}

/* Feeds inih. Sections are noted here, since it reports neither empty ones nor long names whole. */
static char *next_line(char *buffer, int size, void *context) {
    parser *in = context;
    char *line = NULL;
    if (in->status == GT_OK) {
        const gt_status status = gt_lines_next(in->lines, &line, in->error);
        in->status = at_line(in, gt_lines_number(in->lines), status);
    }
    if (!line) return NULL;
    /* No-break spaces come with text pasted from a web page. */
    for (char *space = NULL; (space = strstr(line, "\xC2\xA0"));) space[0] = space[1] = ' ';
    line += strspn(line, " \t"); /* or inih would join it to the line before */
    if (*line == '[') in->status = open_section(in, line);
    snprintf(buffer, (size_t)size, "%s", line);
    return buffer;
}

static int take_entry(void *context, const char *section, const char *name, const char *value) {
    (void)section;
    parser *in = context;
    const long line = gt_lines_number(in->lines);
    if (in->out->count == 0)
        in->status =
            GT_FAIL(in->error, GT_INVALID,
                    "%s:%ld: this comes before any section; put a line like [name] above it",
                    in->path, line);
    for (size_t i = 0; i < in->entry_count; i++)
        if (strcasecmp(in->entries[i].name, name) == 0)
            in->status = GT_FAIL(in->error, GT_INVALID, "%s:%ld: %s is already set on line %ld",
                                 in->path, line, name, in->entries[i].line);
    if (in->entry_count > 2 * (size_t)GT_MAX_AXES)
        in->status = close_section(in); /* which finds the name that is unknown */
    *PUSH(in->entries, in->entry_count) = (entry){xstrdup(name), xstrdup(value), line};
    return in->status == GT_OK;
}

static gt_status parse(parser *in) {
    static char comment_marks[] = ";#";
    ini_max_line = GT_LONGEST_LINE + 3;
    ini_inline_comment_prefixes = comment_marks;
    ini_stop_on_first_error = true;
    const int bad_line = ini_parse_stream(next_line, in, take_entry, in);
    GT_TRY(in->status);
    if (bad_line)
        return GT_FAIL(in->error, GT_INVALID,
                       "%s:%d: expected [section], name = value, or a comment", in->path, bad_line);
    if (in->out->count == 0)
        return GT_FAIL(in->error, GT_INVALID,
                       "%s: it has no sections, so there is nothing to sweep", in->path);
    return close_section(in);
}

gt_status config_read(const gt_registry *registry, const char *path, groups *out, gt_error *error) {
    parser in = {.registry = registry, .path = path, .out = out, .error = error};
    gt_status status = gt_lines_open(path, &in.lines, error);
    if (status != GT_OK) return GT_CONTEXT(error, status, "%s", path);
    const char *slash = strrchr(path, '/');
    in.folder = xformat("%.*s", slash ? (int)(slash - path + 1) : 0, path);
    in.origins = json_object();
    status = parse(&in);
    json_decref(in.origins);
    forget_entries(&in);
    free(in.folder);
    gt_lines_close(in.lines);
    return status;
}

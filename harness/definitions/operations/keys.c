#include "harness/definitions/operations/keys.h"

#include "harness/definitions/language/c_source.h"
#include "harness/definitions/language/lists.h"
#include "harness/library/core/case.h"
#include "harness/library/core/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

static bool takes_name(const key *of) { return of->name[strlen(of->name) - 1] == '.'; }

static const key *key_of(const key *keys, const ini_entry *entry) {
    for (; keys->name; keys++)
        if (strncasecmp(keys->name, entry->key, strlen(keys->name) + !takes_name(keys)) == 0)
            return keys;
    return NULL;
}

/* Offers each key with the name that was given, so that "parm.BM" finds "param.BM". */
static gt_status refuse_unknown(const section_reader *r, const key *keys, const ini_entry *entry) {
    const char *dot = strchr(entry->key, '.');
    text_options options = {.given = entry->key};
    for (const key *each = keys; each->name; each++)
        if (takes_name(each) &&
            strcasecmp(pool_format(r->memory, "%s.", entry->key), each->name) == 0)
            return GT_FAIL(r->error, GT_INVALID, "%s needs a name after it, as in %sNAME",
                           entry->key, each->name);
    for (; keys->name; keys++)
        text_offer(&options, !takes_name(keys) ? keys->name
                                               : pool_format(r->memory, "%s%s", keys->name,
                                                             dot ? dot + 1 : "NAME"));
    text_unknown(&options,
                 r->section->kind == SECTION_VARIANT ? "key of a variant" : "key of an operation",
                 r->error);
    return GT_INVALID;
}

static gt_status check_entry(const section_reader *r, const key *keys, const ini_entry *entry) {
    const key *found = key_of(keys, entry);
    if (!found) return refuse_unknown(r, keys, entry);
    if (!entry->value[0]) return GT_FAIL(r->error, GT_INVALID, "%s has no value", entry->key);
    for (const ini_entry *other = r->section->entries; other != entry; other = other->next)
        if (key_of(keys, other) == found && !(found->flags & KEY_REPEATS) &&
            strcmp(other->key + strlen(found->name), entry->key + strlen(found->name)) == 0)
            return GT_FAIL(r->error, GT_INVALID, "%s is already set on line %ld", entry->key,
                           other->line);
    return GT_OK;
}

gt_status keys_check(const section_reader *r, const key *keys) {
    for (const ini_entry *entry = r->section->entries; entry; entry = entry->next)
        GT_TRY(at_origin(entry->origin, check_entry(r, keys, entry), r->error));
    return GT_OK;
}

gt_status keys_read(section_reader *r, const key *keys, int pass) {
    for (const ini_entry *entry = r->section->entries; entry; entry = entry->next) {
        const key *found = key_of(keys, entry);
        if (found->pass != pass) continue;
        if (!(found->flags & KEY_UNSIGNED)) keys_sign(r, entry->key, entry->value);
        if (found->read)
            GT_TRY(at_origin(entry->origin, found->read(r, entry->key + strlen(found->name), entry),
                             r->error));
    }
    return GT_OK;
}

void keys_sign(section_reader *r, const char *name, const char *text) {
    char *line = pool_format(r->memory, "%s=%s", name, text), *to = line;
    for (const char *from = line; *from; from++)
        if (!isblank((unsigned char)*from)) *to++ = *from;
    *to = '\0';
    pool_add(r->memory, &r->signed_lines, line);
}

gt_status keys_define(section_reader *r, scope added) {
    static const char *const reserved[] = {
        "stream", "sm_count", "shared_limit", "compute_capability", "true", "false"};
    enum { LONGEST_NAME = 48 };
    const scope *known = scope_find(r->names, added.name, strlen(added.name));
    if (!is_c_name(added.name) || strlen(added.name) > LONGEST_NAME)
        return GT_FAIL(r->error, GT_INVALID,
                       "'%.100s' cannot be a name: use a letter, then letters, digits and '_', up "
                       "to %d in all",
                       added.name, LONGEST_NAME);
    for (size_t i = 0; i < sizeof reserved / sizeof *reserved; i++)
        if (strcmp(reserved[i], added.name) == 0)
            return GT_FAIL(r->error, GT_INVALID, "%s has a meaning of its own; choose another name",
                           added.name);
    if (known && known->origin)
        return GT_FAIL(r->error, GT_INVALID, "%s is already defined, at %s; choose another name",
                       added.name, known->origin);
    return scope_add(r->memory, &r->names, added, r->error);
}

gt_status keys_add_words(section_reader *r, const char *const *values) {
    for (; values && *values; values++)
        if (is_c_name(*values) && !scope_find(r->names, *values, strlen(*values)))
            GT_TRY(scope_add(r->memory, &r->names,
                             (scope){*values, .slot = -1, .constant = scalar_of_text(*values)},
                             r->error));
    return GT_OK;
}

gt_status keys_read_let(section_reader *r, const char *name, const ini_entry *entry) {
    scope added = {name, entry->origin, .slot = -1};
    GT_TRY(expression_parse(r->memory, entry->value, entry->origin, r->names, &added.meaning,
                            r->error));
    return keys_define(r, added);
}

gt_status keys_path(const section_reader *r, const ini_entry *entry, const char **out) {
    text_list paths = {0};
    GT_TRY(list_split(r->memory, entry->value, &paths, r->error));
    if (paths.count > 1)
        return GT_FAIL(r->error, GT_INVALID,
                       "%s takes one file; put quotes round a name that has a comma", entry->key);
    *out = path_from(r->memory, r->folder, paths.items[0]);
    return GT_OK;
}

const char *const device_names[] = {"sm_count", "shared_limit", "compute_capability"};

gt_status keys_bar_device(section_reader *r, const char *why) {
    for (int i = 0; i < SLOTS - DEVICE_SLOTS; i++)
        GT_TRY(scope_add(r->memory, &r->names,
                         (scope){device_names[i], .slot = -1, .constant = {FAULT, .word = why}},
                         r->error));
    return GT_OK;
}

void slots_from_case(const gt_case *spec, scalar *slots) {
    const gt_axis *axis = NULL;
    for (int i = 0; (axis = gt_case_axis(spec, i)); i++) {
        const axis_value given = case_value_at(spec, i);
        if (given.choice >= 0)
            slots[i] = scalar_of_text(axis->choices[given.choice]);
        else if (isnan(given.number))
            slots[i] = (scalar){FAULT, .word = "names an axis that has no value in this case"};
        else
            slots[i] = axis->type == GT_AXIS_REAL ? real_scalar(given.number)
                                                  : whole_scalar((int64_t)given.number);
    }
}

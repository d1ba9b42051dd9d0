/* Adds a config's operations and variants to a registry, as a plugin's would be. */
#include <gputune/plugin.h>

#include "harness/definitions/variants/variant.h"
#include "harness/library/core/registry.h"
#include "harness/library/core/text.h"

#include <elf.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_DEFINITIONS = 1024 };

typedef struct loader {
    gt_registry *registry;
    pool *memory;
    const char *config, *folder; /* absolute */
    defined_op *ops[MOST_DEFINITIONS];
    defined_variant *variants[MOST_DEFINITIONS];
    int op_count, variant_count;
    gt_error *error;
} loader;

static section_reader reader_of(const loader *l, const ini_section *section) {
    return (section_reader){
        .memory = l->memory, .folder = l->folder, .section = section, .error = l->error};
}

static gt_status add_operation(loader *l, const ini_section *section) {
    section_reader r = reader_of(l, section);
    defined_op **added = &l->ops[l->op_count++];
    if (registry_name_is_taken(l->registry, section->name))
        return GT_FAIL(l->error, GT_INVALID,
                       "%s: there is already an operation named %s; choose another name, or to "
                       "race against its variants, "
                       "leave this section out and give your variant 'operation = %s'",
                       section->origin, section->name, section->name);
    GT_TRY(operation_read(&r, added));
    (*added)->registry = l->registry;
    return at_origin(section->origin, gt_registry_add_op(l->registry, &(*added)->op, l->error),
                     l->error);
}

static gt_status read_variant(loader *l, const ini_section *section, const ini_section *above) {
    section_reader r = reader_of(l, section);
    const ini_entry *named = ini_find(section, "operation");
    const gt_op *op = NULL;
    if (!named && !above)
        return GT_FAIL(l->error, GT_INVALID,
                       "%s: %s belongs to no operation; put an [operation NAME] section above it, "
                       "or add a line such as 'operation = gemm'",
                       section->origin, section->name);
    GT_TRY(at_origin(
        named ? named->origin : section->origin,
        gt_registry_find_op(l->registry, named ? named->value : above->name, &op, l->error),
        l->error));
    return variant_read(&r, l->config, op, operation_definition(op),
                        &l->variants[l->variant_count++]);
}

/* A source whose includes cannot all be found is tracked as a plugin's is, by what it compiles to.
 */
static gt_status add_variant(const loader *l, const defined_variant *v) {
    if (!v->source.files.is_complete) registry_assume_revision(l->registry, v->revision);
    const gt_status status =
        gt_registry_add_variant(l->registry, v->op->name, &v->variant, l->error);
    registry_assume_revision(l->registry, (digest){""});
    return at_origin(v->origin, status, l->error);
}

static bool may_decline(const defined_variant *v) {
    for (int i = 0; i < v->condition_count; i++)
        if (v->conditions[i].needs_case) return true;
    return false;
}

/* A change to the reference changes the check. */
static void sign_reference(defined_op *d, const defined_variant *v) {
    gt_candidate first;
    char name[GT_CANDIDATE_NAME_SIZE] = "";
    if (gt_candidate_first(&v->variant, &first)) gt_candidate_name(&first, name);
    d->revision =
        hash_texts(d->revision, (const char *const[]){v->revision.hex, name,
                                                      d->reference ? "named" : NULL, NULL});
}

/* With none named, a later variant stands in where those before it decline, or lack a GPU. */
static void sign_stand_ins(const loader *l, defined_op *d) {
    bool is_covered = false, is_covered_on_host = false;
    for (int i = 0; i < l->variant_count; i++) {
        const defined_variant *v = l->variants[i];
        if (!v || v->defined != d) continue;
        const bool is_on_host = variant_is_on_host(&v->variant);
        if (!(is_on_host ? is_covered_on_host : is_covered)) sign_reference(d, v);
        is_covered |= !may_decline(v);
        is_covered_on_host |= is_on_host && !may_decline(v);
    }
}

/* The reference becomes the operation's first variant, so it is also the safe default. */
static gt_status add_reference(loader *l, defined_op *d) {
    text_options options = {.given = d->reference ? d->reference->value : ""};
    if (!d->reference) sign_stand_ins(l, d);
    for (int i = 0; i < l->variant_count; i++) {
        const defined_variant *v = l->variants[i];
        if (!v || v->defined != d) continue;
        text_offer(&options, v->variant.name);
        if (d->reference && strcmp(d->reference->value, v->variant.name) != 0) continue;
        if (d->reference) sign_reference(d, v);
        l->variants[i] = NULL;
        return add_variant(l, v);
    }
    if (!d->reference)
        return GT_FAIL(l->error, GT_INVALID,
                       "%s: %s has no variant; add a section such as [variant mine] below it",
                       d->origin, d->op.name);
    text_unknown(&options, "variant", l->error);
    return at_origin(d->reference->origin, GT_INVALID, l->error);
}

static gt_status add_definitions(loader *l, const char *path, const ini_section *first) {
    const ini_section *above = NULL;
    int count = 0;
    for (const ini_section *section = first; section; section = section->next) {
        GT_TRY(ini_refuse_misspelt(section, l->error));
        if (section->kind == SECTION_GROUP) continue;
        if (++count > MOST_DEFINITIONS)
            return GT_FAIL(l->error, GT_INVALID,
                           "%s: a config may define up to %d operations and variants",
                           section->origin, MOST_DEFINITIONS);
        GT_TRY(at_origin(section->origin, check_name(section->name, l->error), l->error));
    }
    if (count == 0)
        return GT_FAIL(
            l->error, GT_INVALID,
            "%s: it is not a gputune plugin: it has no [operation NAME] or [variant NAME] section",
            path);
    for (const ini_section *section = first; section; section = section->next)
        if (section->kind == SECTION_OPERATION) GT_TRY(add_operation(l, section));
    for (const ini_section *section = first; section; section = section->next) {
        if (section->kind == SECTION_OPERATION) above = section;
        if (section->kind == SECTION_VARIANT) GT_TRY(read_variant(l, section, above));
    }
    for (int i = 0; i < l->op_count; i++) GT_TRY(add_reference(l, l->ops[i]));
    for (int i = 0; i < l->variant_count; i++)
        if (l->variants[i]) GT_TRY(add_variant(l, l->variants[i]));
    return GT_OK;
}

/* Paths are made absolute, since a program may change its folder before it makes a plan. */
static gt_status load_config(gt_registry *registry, const char *path, gt_error *error) {
    loader l = {.registry = registry, .memory = registry_pool(registry), .error = error};
    const char *name = basename(path);
    char folder[PATH_MAX];
    ini_section *first = NULL;
    GT_TRY(ini_read(l.memory, path, &first, error));
    if (!realpath(pool_format(l.memory, "%.*s.", (int)(name - path), path), folder))
        return GT_FAIL(error, GT_INVALID, "%s: %s", path, strerror(errno));
    l.folder = pool_format(l.memory, "%s/", folder);
    l.config = pool_format(l.memory, "%s/%s", folder, name);
    return pool_status(l.memory, add_definitions(&l, path, first), error);
}

static bool is_library(const char *path) {
    char start[SELFMAG] = "";
    const char *extension = strrchr(path, '.');
    FILE *file = fopen(path, "re");
    const bool has_magic =
        file && fread(start, 1, SELFMAG, file) == SELFMAG && memcmp(start, ELFMAG, SELFMAG) == 0;
    if (file) fclose(file);
    return has_magic || (extension && strcmp(extension, ".so") == 0);
}

gt_status gt_registry_load_plugin(gt_registry *registry, const char *path, gt_error *error) {
    struct stat info;
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode))
        return GT_FAIL(error, GT_INVALID,
                       "%s: a plugin must be an ordinary file, since each worker reads it again",
                       path);
    return (is_library(path) ? registry_load_library : load_config)(registry, path, error);
}

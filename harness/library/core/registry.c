#include "harness/library/core/registry.h"

#include "harness/library/core/candidate.h"
#include "harness/library/core/space.h"
#include "harness/library/core/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Lists, so that the pointers handed out survive later additions. */
typedef struct variant_node {
    gt_variant variant;
    digest revision; /* its plugin's, which stands in where it gave none; empty for a built-in */
    struct variant_node *next;
} variant_node;

typedef struct op_node {
    gt_op op;
    digest revision;
    variant_node *variants;
    bool shares_name; /* it has yielded its name, or taken one that was yielded */
    bool yields;      /* and may still be replaced */
    struct op_node *next;
} op_node;

struct gt_registry {
    pool memory;
    op_node *ops;
    library_node *libraries;
    digest revision; /* of the plugin being loaded; otherwise empty */
};

void registry_assume_revision(gt_registry *registry, digest revision) {
    registry->revision = revision;
}

gt_status gt_registry_create_empty(gt_registry **out, gt_error *error) {
    *out = calloc(1, sizeof **out);
    return *out ? GT_OK : GT_FAIL(error, GT_NO_MEMORY, "out of memory");
}

pool *registry_pool(gt_registry *registry) { return &registry->memory; }

gt_status gt_registry_alloc(gt_registry *registry, size_t bytes, void *pointer, gt_error *error) {
    return pool_alloc(&registry->memory, bytes, pointer, error);
}

void gt_registry_free(gt_registry *registry) {
    if (registry) pool_clear(&registry->memory);
    free(registry);
}

static op_node *node_named(const gt_registry *registry, const char *name) {
    op_node *node = registry->ops;
    while (node && strcmp(node->op.name, name) != 0) node = node->next;
    return node;
}

gt_status check_name(const char *name, gt_error *error) {
    bool plain = name && name[0] && strlen(name) < 64;
    for (const char *c = name; plain && *c; c++)
        plain = isalnum((unsigned char)*c) || strchr("-_.", *c);
    if (plain) return GT_OK;
    return GT_FAIL(error, GT_INVALID,
                   "'%s' cannot be a name: use 1 to 63 letters, digits, '-', '_' and '.'",
                   name ? name : "");
}

static gt_status check_size(size_t given, size_t size, gt_error *error) {
    if (given == size) return GT_OK;
    return GT_FAIL(error, GT_INVALID,
                   "a definition gives its size as %zu, not %zu: set it with sizeof, and rebuild "
                   "with the headers of gputune " GT_VERSION,
                   given, size);
}

static gt_status check_op(const gt_op *op, gt_error *error) {
    GT_TRY(check_name(op->name, error));
    if (!op->description || !op->revision || !op->ports || !op->describe || !op->fill || !op->check)
        return GT_FAIL(
            error, GT_INVALID,
            "operation %s needs a description, a revision, ports, describe, fill and check",
            op->name);
    if (gt_op_operand_count(op) > GT_MAX_OPERANDS)
        return GT_FAIL(error, GT_INVALID, "operation %s has more than %d operands", op->name,
                       GT_MAX_OPERANDS);
    if (!op->write != !(op->extensions && op->extensions[0]))
        return GT_FAIL(error, GT_INVALID,
                       "operation %s needs both write and extensions, or neither", op->name);
    const int report = gt_op_report_index(op);
    if (op->reports_failure ? report < 0 || op->ports[report].role != GT_OUTPUT
                            : op->report != NULL)
        return GT_FAIL(
            error, GT_INVALID,
            "operation %s needs both reports_failure and a report that names an output, or neither",
            op->name);
    for (const gt_axis *axis = op->axes; axis && axis->name; axis++) {
        GT_TRY(check_name(axis->name, error));
        if (axis - op->axes == GT_MAX_AXES)
            return GT_FAIL(error, GT_INVALID, "operation %s has more than %d axes", op->name,
                           GT_MAX_AXES);
    }
    gt_case *scratch = NULL; /* which holds each default to its axis's limits */
    const gt_status status = gt_case_create(op, &scratch, error);
    gt_case_free(scratch);
    return status == GT_OK ? GT_OK : GT_CONTEXT(error, status, "operation %s", op->name);
}

static gt_status check_variant(const gt_variant *variant, gt_error *error) {
    GT_TRY(check_name(variant->name, error));
    if (!variant->description || !variant->revision || !variant->run)
        return GT_FAIL(error, GT_INVALID, "variant %s needs a description, a revision and run",
                       variant->name);
    if ((variant->flags & GT_ALLOCATES_IN_RUN) && variant->kind != GT_NAIVE)
        return GT_FAIL(error, GT_INVALID, "variant %s allocates in run, which only a naive one may",
                       variant->name);
    size_t longest_name = strlen(variant->name);
    for (int i = 0; i < variant_param_count(variant); i++) {
        const gt_param *param = &variant->params[i];
        GT_TRY(check_name(param->name, error));
        for (int j = 0; j < i; j++)
            if (strcmp(variant->params[j].name, param->name) == 0)
                return GT_FAIL(error, GT_INVALID, "variant %s has two parameters named %s",
                               variant->name, param->name);
        if (!param->values || !param->values[0])
            return GT_FAIL(error, GT_INVALID, "parameter %s of %s has no values", param->name,
                           variant->name);
        size_t longest = 0;
        for (const char *const *value = param->values; *value; value++) {
            GT_TRY(check_name(*value, error));
            longest = strlen(*value) > longest ? strlen(*value) : longest;
        }
        longest_name += strlen(param->name) + longest + 2;
    }
    if (variant_param_count(variant) > GT_MAX_PARAMS || longest_name >= GT_CANDIDATE_NAME_SIZE)
        return GT_FAIL(
            error, GT_INVALID,
            "variant %s has more than %d parameters, or a name of over %d characters with them",
            variant->name, GT_MAX_PARAMS, GT_CANDIDATE_NAME_SIZE - 1);
    return GT_OK;
}

gt_status gt_registry_add_op(gt_registry *registry, const gt_op *op, gt_error *error) {
    GT_TRY(check_size(op->size, sizeof *op, error));
    gt_op copy = *op;
    if (!copy.revision && registry->revision.hex[0]) copy.revision = registry->revision.hex;
    GT_TRY(check_op(&copy, error));
    if (registry_name_is_taken(registry, copy.name))
        return GT_FAIL(error, GT_INVALID, "there is already an operation named %s", copy.name);
    op_node *added = NULL, *replaced = node_named(registry, copy.name), **place = &registry->ops;
    GT_TRY(pool_alloc(&registry->memory, sizeof *added, &added, error));
    added->revision = registry->revision;
    if (copy.revision == registry->revision.hex) copy.revision = added->revision.hex;
    added->op = copy;
    added->shares_name = replaced != NULL;
    added->next = replaced ? replaced->next : NULL;
    while (*place != replaced) place = &(*place)->next;
    *place = added;
    return GT_OK;
}

gt_status gt_registry_yield_name(gt_registry *registry, const char *op, gt_error *error) {
    GT_TRY(gt_registry_find_op(registry, op, &(const gt_op *){NULL}, error));
    op_node *node = node_named(registry, op);
    node->shares_name = node->yields = true;
    return GT_OK;
}

bool registry_name_is_taken(const gt_registry *registry, const char *op) {
    const op_node *node = node_named(registry, op);
    return node && !node->yields;
}

bool registry_name_is_shared(const gt_registry *registry, const char *op) {
    const op_node *node = node_named(registry, op);
    return node && node->shares_name;
}

gt_status gt_registry_add_variant(gt_registry *registry, const char *op, const gt_variant *variant,
                                  gt_error *error) {
    const gt_op *owner = NULL;
    GT_TRY(gt_registry_find_op(registry, op, &owner, error));
    GT_TRY(check_size(variant->size, sizeof *variant, error));
    gt_variant copy = *variant;
    copy.flags &= ~RECORDS_READS;
    if (!copy.revision && registry->revision.hex[0]) copy.revision = registry->revision.hex;
    GT_TRY(check_variant(&copy, error));
    variant_node **end = &node_named(registry, op)->variants;
    for (; *end; end = &(*end)->next)
        if (strcmp((*end)->variant.name, copy.name) == 0)
            return GT_FAIL(error, GT_INVALID, "%s already has a variant named %s", op, copy.name);
    GT_TRY(pool_alloc(&registry->memory, sizeof **end, end, error));
    (*end)->revision = registry->revision;
    if (copy.revision == registry->revision.hex) copy.revision = (*end)->revision.hex;
    (*end)->variant = copy;
    node_named(registry, op)->yields = false;
    return GT_OK;
}

gt_status gt_registry_add_library(gt_registry *registry, const char *name, const char *version,
                                  gt_scope scope, gt_error *error) {
    GT_TRY(check_name(name, error));
    library_node **end = &registry->libraries;
    while (*end && strcmp((*end)->name, name) != 0) end = &(*end)->next;
    if (!*end) GT_TRY(pool_alloc(&registry->memory, sizeof **end, end, error));
    snprintf((*end)->name, sizeof(*end)->name, "%s", name);
    snprintf((*end)->version, sizeof(*end)->version, "%s", version);
    (*end)->scope = scope;
    return GT_OK;
}

const library_node *registry_libraries(const gt_registry *registry) { return registry->libraries; }

const gt_op *gt_registry_op(const gt_registry *registry, int index) {
    const op_node *node = registry->ops;
    for (; node && index > 0; index--) node = node->next;
    return node ? &node->op : NULL;
}

const gt_variant *gt_registry_variant(const gt_registry *registry, const gt_op *op, int index) {
    const op_node *owner = node_named(registry, op->name);
    const variant_node *node = owner ? owner->variants : NULL;
    for (; node && index > 0; index--) node = node->next;
    return node ? &node->variant : NULL;
}

bool registry_is_from_plugin(const gt_registry *registry, const char *op, const char *variant) {
    const op_node *owner = node_named(registry, op);
    const variant_node *node = owner ? owner->variants : NULL;
    while (node && strcmp(node->variant.name, variant) != 0) node = node->next;
    return node && node->revision.hex[0];
}

gt_status gt_registry_find_op(const gt_registry *registry, const char *name, const gt_op **out,
                              gt_error *error) {
    const op_node *found = node_named(registry, name);
    if (found) {
        *out = &found->op;
        return GT_OK;
    }
    text_options options = {.given = name};
    for (const op_node *node = registry->ops; node; node = node->next)
        text_offer(&options, node->op.name);
    text_unknown(&options, "operation", error);
    if (strstr(name, ".ini"))
        gt_error_set(error,
                     "unknown operation '%.200s'; give the name of one that it defines, and then "
                     "--plugin %.200s",
                     name, name);
    else if (!registry->ops)
        gt_error_set(error,
                     "unknown operation '%.200s': this build has none (see OPS in "
                     "docs/building.md), so load a plugin",
                     name);
    else if (!options.closest)
        gt_error_set(error,
                     "unknown operation '%.200s'; load its config or plugin, as --plugin FILE "
                     "does, or choose from: %s",
                     name, options.list);
    return GT_INVALID;
}

gt_status gt_registry_find_candidate(const gt_registry *registry, const gt_op *op,
                                     const char *pattern, gt_candidate *out, gt_error *error) {
    const gt_variant *variant = NULL;
    param_space space;
    for (int i = 0; (variant = gt_registry_variant(registry, op, i)); i++) {
        if (!space_of(variant, pattern, &space)) continue;
        if (space_first(&space, out)) return GT_OK;
        GT_TRY(space_walk_status(&space, out, error));
    }

    text_options options = {.given = pattern};
    for (int i = 0; (variant = gt_registry_variant(registry, op, i)); i++) {
        if (space_explain_mismatch(variant, pattern, error)) return GT_INVALID;
        text_offer(&options, variant->name);
    }
    text_unknown(&options, "variant", error);
    return GT_CONTEXT(error, GT_INVALID, "%s", op->name);
}

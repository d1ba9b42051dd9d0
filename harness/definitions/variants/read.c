/* The keys of a [variant] section. */
#include "harness/definitions/variants/variant.h"

#include "harness/definitions/language/lists.h"
#include "harness/library/core/registry.h"

#include "harness/library/core/text.h"

#include <string.h>
#include <strings.h>

enum { SOURCE, KIND, PARAMS, LETS, BUFFERS, THE_REST, PASSES };
enum { MOST_VALUES = 4096 };

static gt_status read_kind(section_reader *r, const char *name, const ini_entry *entry) {
    (void)name;
    defined_variant *v = r->into;
    text_options options = {.given = entry->value};
    for (v->variant.kind = GT_NAIVE; v->variant.kind <= GT_CPU; v->variant.kind++) {
        if (strcasecmp(gt_kind_name(v->variant.kind), entry->value) == 0) return GT_OK;
        text_offer(&options, gt_kind_name(v->variant.kind));
    }
    text_unknown(&options, "kind", r->error);
    return GT_INVALID;
}

/* A range gives whole numbers, unless a point shows otherwise. */
static bool has_fraction(const char *text) {
    for (const char *dot = strchr(text, '.'); dot && dot < text + strcspn(text, ":");
         dot = strchr(dot + 1, '.'))
        if (dot[1] != '.' && (dot == text || dot[-1] != '.')) return true;
    return false;
}

static gt_status read_values(section_reader *r, const char *name, const char *text,
                             text_list *out) {
    text_list all = {0};
    GT_TRY(list_expand(
        r->memory,
        &(gt_axis){.name = name, .type = has_fraction(text) ? GT_AXIS_REAL : GT_AXIS_INT}, text,
        &all, r->error));
    if (all.count > MOST_VALUES)
        return GT_FAIL(r->error, GT_INVALID,
                       "a parameter may have up to %d values; give a step, such as :+32 or :x2",
                       MOST_VALUES);
    for (size_t i = 0; i < all.count; i++) {
        if (check_name(all.items[i], NULL) != GT_OK)
            return GT_FAIL(r->error, GT_INVALID,
                           "'%.100s' is neither a number nor a word; put commas between the values",
                           all.items[i]);
        if (!text_list_has(out, all.items[i])) pool_add(r->memory, out, all.items[i]);
    }
    return pool_status(r->memory, GT_OK, r->error);
}

/* The values are not signed, so a wider range leaves the results of the old ones valid. */
static gt_status read_param(section_reader *r, const char *name, const ini_entry *entry) {
    defined_variant *v = r->into;
    text_list texts = {0};
    scalar *values = NULL;
    if (v->param_count == GT_MAX_PARAMS)
        return GT_FAIL(r->error, GT_INVALID, "a variant may have up to %d parameters",
                       GT_MAX_PARAMS);
    GT_TRY(keys_define(r, (scope){name, entry->origin, .slot = PARAM_SLOTS + v->param_count}));
    GT_TRY(read_values(r, name, entry->value, &texts));
    GT_TRY(pool_alloc(r->memory, texts.count * sizeof *values, &values, r->error));
    for (size_t i = 0; i < texts.count; i++) values[i] = scalar_of_text(texts.items[i]);
    v->values[v->param_count] = values;
    v->params[v->param_count++] = (gt_param){name, NULL, texts.items};
    keys_sign(r, "param", name);
    return keys_add_words(r, texts.items);
}

static gt_status read_require(section_reader *r, const char *name, const ini_entry *entry) {
    (void)name;
    defined_variant *v = r->into;
    if (v->condition_count == MOST_CONDITIONS)
        return GT_FAIL(r->error, GT_INVALID, "a variant may have up to %d lines of require",
                       MOST_CONDITIONS);
    condition *added = &v->conditions[v->condition_count++];
    GT_TRY(
        expression_parse(r->memory, entry->value, entry->origin, r->names, &added->test, r->error));
    for (int i = 0; i < v->param_count; i++)
        if (expression_reads(added->test, PARAM_SLOTS + i, PARAM_SLOTS + i + 1))
            added->params |= param_bit(i);
    added->needs_case = expression_reads(added->test, 0, PARAM_SLOTS) ||
                        expression_reads(added->test, DEVICE_SLOTS, SLOTS);
    if (added->needs_case) keys_sign(r, entry->key, entry->value);
    return GT_OK;
}

static gt_status read_scratch(section_reader *r, const char *name, const ini_entry *entry) {
    defined_variant *v = r->into;
    if (v->scratch_count == MOST_SCRATCH)
        return GT_FAIL(r->error, GT_INVALID, "a variant may have up to %d scratch buffers",
                       MOST_SCRATCH);
    GT_TRY(keys_define(
        r, (scope){name, entry->origin, -1, .constant = {FAULT, .word = NOT_A_NUMBER}}));
    return array_parse(r->memory, name, entry, r->names, false, &v->scratch[v->scratch_count++],
                       r->error);
}

static gt_status read_define(section_reader *r, const char *name, const ini_entry *entry) {
    (void)name;
    defined_variant *v = r->into;
    text_list names = {0};
    GT_TRY(list_split(r->memory, entry->value, &names, r->error));
    for (size_t i = 0; i < names.count; i++) {
        const expression *meaning = NULL;
        if (!is_c_name(names.items[i]))
            return GT_FAIL(r->error, GT_INVALID,
                           "define lists axes and `let` names, and '%.100s' is neither; for a "
                           "constant, write let.NAME = VALUE first",
                           names.items[i]);
        GT_TRY(expression_parse(r->memory, names.items[i], entry->origin, r->names, &meaning,
                                r->error));
        if (!text_list_has(&v->macros, names.items[i]))
            pool_add(r->memory, &v->macros, names.items[i]);
    }
    return GT_OK;
}

static const key keys[] = {
    {"operation", SOURCE, KEY_UNSIGNED, NULL},
    {"description", SOURCE, KEY_UNSIGNED, NULL},
    {"source", SOURCE, KEY_UNSIGNED, source_read},
    {"kind", KIND, 0, read_kind},
    {"param.", PARAMS, KEY_UNSIGNED, read_param},
    {"let.", LETS, 0, keys_read_let},
    {"scratch.", BUFFERS, 0, read_scratch},
    {"define", THE_REST, KEY_REPEATS, read_define},
    {"require", THE_REST, KEY_REPEATS | KEY_UNSIGNED, read_require},
    {"launch", THE_REST, KEY_REPEATS, step_read},
    {"call", THE_REST, KEY_REPEATS, step_read},
    {"prepare.launch", THE_REST, KEY_REPEATS, step_read},
    {"prepare.call", THE_REST, KEY_REPEATS, step_read},
    {"constant.", THE_REST, 0, constant_read},
    {"options", THE_REST, KEY_REPEATS, source_read_options},
    {"link", THE_REST, KEY_REPEATS, source_read_link},
    {0},
};

static gt_status add_name(section_reader *r, const char *name, int slot) {
    return scope_add(r->memory, &r->names, (scope){name, .slot = slot}, r->error);
}

/* An operation from elsewhere gives its axes and operands by name. */
static gt_status name_foreign_parts(section_reader *r, const gt_op *op) {
    const char *origin = pool_format(r->memory, "the operation %s", op->name);
    for (const gt_port *port = op->ports; port->name; port++)
        GT_TRY(scope_add(r->memory, &r->names,
                         (scope){port->name, origin, -1, .constant = {FAULT, .word = NOT_A_NUMBER}},
                         r->error));
    for (const gt_axis *axis = op->axes; axis && axis->name; axis++) {
        if (axis->type == GT_AXIS_FILE && !axis->choices) continue;
        GT_TRY(scope_add(r->memory, &r->names,
                         (scope){axis->name, origin, .slot = (int)(axis - op->axes)}, r->error));
        GT_TRY(keys_add_words(r, axis->choices));
    }
    return GT_OK;
}

static gt_status open_scope(section_reader *r, const defined_variant *v) {
    r->names = v->defined ? v->defined->names : NULL;
    if (!v->defined) GT_TRY(name_foreign_parts(r, v->op));
    for (int i = 0; v->op->ports[i].name; i++) {
        GT_TRY(add_name(r, pool_format(r->memory, "%s.size", v->op->ports[i].name),
                        SIZE_SLOTS + 2 * i));
        GT_TRY(add_name(r, pool_format(r->memory, "%s.rows", v->op->ports[i].name),
                        SIZE_SLOTS + 2 * i + 1));
    }
    if (variant_is_on_host(&v->variant))
        return keys_bar_device(r, "is known only to a variant on the GPU");
    for (int slot = DEVICE_SLOTS; slot < SLOTS; slot++)
        GT_TRY(add_name(r, device_names[slot - DEVICE_SLOTS], slot));
    return GT_OK;
}

/* Names the first condition that, with those above it, leaves nothing. */
static gt_status refuse_empty_space(defined_variant *v, gt_error *error) {
    const int all = v->condition_count;
    gt_candidate first;
    if (gt_candidate_first(&v->variant, &first)) return GT_OK;
    if (!first.variant)
        return GT_FAIL(error, GT_INVALID,
                       "%s: no valid candidate of %s was found in ten million tries; loosen its "
                       "conditions, or split them into lines that each name few parameters",
                       v->origin, v->variant.name);
    v->condition_count = 1;
    while (v->condition_count < all && gt_candidate_first(&v->variant, &first))
        v->condition_count++;
    const expression *test = v->conditions[v->condition_count - 1].test;
    return GT_FAIL(error, GT_INVALID,
                   "%s: %s has no valid candidate, since none meets '%.200s'%s; loosen that, or "
                   "widen the parameters' values",
                   test->origin, v->variant.name, test->text,
                   v->condition_count > 1 ? " and the conditions above it" : "");
}

static bool has_run_step(const defined_variant *v) {
    for (int i = 0; i < v->step_count; i++)
        if (!v->steps[i].prepares) return true;
    return false;
}

gt_status variant_read(section_reader *r, const char *config, const gt_op *op,
                       const defined_op *defined, defined_variant **out) {
    GT_TRY(pool_alloc(r->memory, sizeof **out, out, r->error));
    defined_variant *v = r->into = *out;
    const ini_entry *source = ini_find(r->section, "source"),
                    *description = ini_find(r->section, "description");
    v->origin = r->section->origin;
    v->config = config;
    v->op = op;
    v->defined = defined;
    GT_TRY(keys_check(r, keys));
    if (!source)
        return GT_FAIL(r->error, GT_INVALID,
                       "%s: %s has no source; add a line such as 'source = kernel.cu'", v->origin,
                       r->section->name);
    GT_TRY(keys_read(r, keys, SOURCE));
    const bool is_cuda = v->source.language == LANGUAGE_CUDA;
    v->variant =
        (gt_variant){.size = sizeof(gt_variant),
                     .name = r->section->name,
                     .description = description ? description->value
                                                : pool_format(r->memory, "from %s", source->value),
                     .revision = v->revision.hex,
                     .kind = is_cuda ? GT_CUSTOM : GT_CPU,
                     .flags = FROM_CONFIG | (is_cuda ? 0 : GT_ON_HOST),
                     .params = v->params,
                     .context = v};
    GT_TRY(keys_read(r, keys, KIND));
    GT_TRY(open_scope(r, v));
    for (int pass = PARAMS; pass < PASSES; pass++) GT_TRY(keys_read(r, keys, pass));
    v->names = r->names;
    if (!has_run_step(v))
        return GT_FAIL(r->error, GT_INVALID, "%s: %s runs nothing; add a line such as '%s'",
                       v->origin, v->variant.name,
                       variant_is_on_host(&v->variant)
                           ? "call = function(n, x, y)"
                           : "launch = kernel<<<grid, block>>>(n, x, y)");
    GT_TRY(source_survey(r));
    variant_equip(&v->variant);
    return refuse_empty_space(v, r->error);
}

bool variant_has_calls(const defined_variant *v) {
    for (int i = 0; i < v->step_count; i++)
        if (!v->steps[i].is_launch) return true;
    return false;
}

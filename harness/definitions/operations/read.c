/* The keys of an [operation] section. */
#include "harness/definitions/operations/operation.h"

#include "harness/definitions/language/c_source.h"
#include "harness/definitions/language/lists.h"
#include "harness/library/core/text.h"
#include "harness/library/inputs/source.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { AXES, LETS, OPERANDS, THE_REST, PASSES };

/* An axis is held as a double. */
static const double LARGEST_WHOLE = 0x1p53, LARGEST_REAL = 1e300;

static bool is_common_axis(const char *name) {
    return strcmp(name, "data") == 0 || strcmp(name, "cache") == 0 || strcmp(name, "reuse") == 0;
}

static gt_status add_axis(section_reader *r, gt_axis axis) {
    defined_op *d = r->into;
    if (d->axis_count == GT_MAX_AXES)
        return GT_FAIL(r->error, GT_INVALID, "an operation may have up to %d axes and inputs",
                       GT_MAX_AXES);
    d->axes[d->axis_count++] = axis;
    return GT_OK;
}

static gt_status read_choices(section_reader *r, const text_list *items, gt_axis *axis) {
    for (size_t i = 0; i < items->count; i++) {
        if (items->items[i][strcspn(items->items[i], " \t=:")])
            return GT_FAIL(r->error, GT_INVALID,
                           "'%.100s' is no word; put commas between the choices", items->items[i]);
        for (size_t j = 0; j < i; j++)
            if (strcasecmp(items->items[i], items->items[j]) == 0)
                return GT_FAIL(r->error, GT_INVALID, "%s is among the choices twice",
                               items->items[i]);
    }
    axis->type = GT_AXIS_CHOICE;
    axis->choices = items->items;
    return keys_add_words(r, items->items);
}

/* 1e6 is a whole number, and 1.0 and 1e-6 are real. */
static gt_status read_number(section_reader *r, const ini_entry *entry, gt_axis *axis,
                             const char **preset) {
    const expression *constant = NULL;
    char text[NUMBER_SIZE];
    GT_TRY(expression_parse(r->memory, entry->value, entry->origin, NULL, &constant, r->error));
    const scalar number = expression_value(constant, NULL);
    if (number.kind != WHOLE && number.kind != REAL)
        return GT_FAIL(r->error, GT_INVALID, "'%.100s' %s", entry->value,
                       number.kind == FAULT ? number.word : "is no number");
    const double real = scalar_real(number);
    const bool is_whole =
        number.kind == WHOLE ||
        (real == floor(real) && fabs(real) <= LARGEST_WHOLE && !strchr(entry->value, '.'));
    axis->type = is_whole ? GT_AXIS_INT : GT_AXIS_REAL;
    axis->max = is_whole ? LARGEST_WHOLE : LARGEST_REAL;
    axis->min = -axis->max;
    if (fabs(real) > axis->max)
        return GT_FAIL(r->error, GT_INVALID, "an axis of this kind goes up to %g", axis->max);
    text_from_number(real, text);
    *preset = pool_format(r->memory, "%s", text);
    return GT_OK;
}

static bool is_word(const char *text) {
    return !strpbrk(text, "()+*/<>") && !strstr(text, "..") &&
           !gt_text_number(text, &(double){0}) &&
           (scalar_of_text(text).kind == WORD || text[0] == 't' || text[0] == 'f');
}

/* The default is applied by `settle`, so that a case's key names every axis. Stored results then
 * stay right when a default changes. */
static gt_status read_axis(section_reader *r, const char *name, const ini_entry *entry) {
    defined_op *d = r->into;
    text_list items = {0};
    gt_axis axis = {.name = name};
    const char *preset = NULL;
    if (is_common_axis(name) || strcmp(name, "op") == 0)
        return GT_FAIL(r->error, GT_INVALID, "every operation has %s already; choose another name",
                       name);
    GT_TRY(keys_define(r, (scope){name, entry->origin, .slot = d->axis_count}));
    GT_TRY(list_split(r->memory, entry->value, &items, r->error));
    bool has_words = false;
    for (size_t i = 0; i < items.count; i++) has_words |= is_word(items.items[i]);
    if (!has_words) GT_TRY(list_refuse_thousands(&items, r->error));
    if (!has_words && !strchr(entry->value, '(') && (items.count > 1 || strstr(entry->value, "..")))
        return GT_FAIL(r->error, GT_INVALID,
                       "a numeric axis has one default. To sweep several values, add a section "
                       "such as [sizes] with the line '%s = %.100s'",
                       name, entry->value);
    if (items.count == 1 &&
        (strchr(entry->value, '^') || (has_words && isdigit((unsigned char)entry->value[0]))))
        return GT_FAIL(r->error, GT_INVALID,
                       "'%.100s' is no number; write one as 1048576, 1 << 20 or 1e6", entry->value);
    for (int i = 0; i < d->own_axes && items.count == 1; i++)
        if (c_mentions(entry->value, d->axes[i].name))
            return GT_FAIL(r->error, GT_INVALID,
                           "an axis cannot depend on another; write let.%s = %.100s", name,
                           entry->value);
    if (has_words) preset = items.items[0];
    GT_TRY(has_words ? read_choices(r, &items, &axis) : read_number(r, entry, &axis, &preset));
    axis.description = pool_format(r->memory, "by default %s", preset);
    keys_sign(r, name, axis.type == GT_AXIS_REAL ? "real" : "exact");
    GT_TRY(add_axis(r, axis));
    d->defaults[d->own_axes++] = preset;
    return GT_OK;
}

static gt_status read_operand(section_reader *r, const char *name, const ini_entry *entry,
                              gt_role role) {
    defined_op *d = r->into;
    if (d->count == GT_MAX_OPERANDS)
        return GT_FAIL(r->error, GT_INVALID, "an operation may have up to %d operands",
                       GT_MAX_OPERANDS);
    defined_operand *added = &d->operands[d->count];
    added->tolerance = NAN;
    GT_TRY(keys_define(
        r, (scope){name, entry->origin, -1, .constant = {FAULT, .word = NOT_A_NUMBER}}));
    GT_TRY(
        array_parse(r->memory, name, entry, r->names, role != GT_OUTPUT, &added->array, r->error));
    d->ports[d->count++] = (gt_port){name, role, entry->value};
    if (role == GT_OUTPUT) return GT_OK;
    added->file_axis = is_common_axis(name) || strcmp(name, "op") == 0
                           ? pool_format(r->memory, "input.%s", name)
                           : name;
    return add_axis(
        r, (gt_axis){.name = added->file_axis,
                     .description = "a .npy, .npz or .mat file, whose shape then sets the axes",
                     .type = GT_AXIS_FILE,
                     .match = GT_MATCH_NEVER});
}

static gt_status read_input(section_reader *r, const char *name, const ini_entry *entry) {
    return read_operand(r, name, entry, GT_VARYING);
}
static gt_status read_fixed(section_reader *r, const char *name, const ini_entry *entry) {
    return read_operand(r, name, entry, GT_FIXED);
}
static gt_status read_inout(section_reader *r, const char *name, const ini_entry *entry) {
    return read_operand(r, name, entry, GT_IN_PLACE);
}
static gt_status read_output(section_reader *r, const char *name, const ini_entry *entry) {
    return read_operand(r, name, entry, GT_OUTPUT);
}

static gt_status find_output(const section_reader *r, const char *name, defined_operand **out) {
    defined_op *d = r->into;
    text_options options = {.given = name};
    for (int i = 0; i < d->count; i++) {
        if (!role_is_written(d->ports[i].role)) continue;
        *out = &d->operands[i];
        if (strcmp(d->ports[i].name, name) == 0) return GT_OK;
        text_offer(&options, d->ports[i].name);
    }
    text_unknown(&options, "output", r->error);
    return GT_INVALID;
}

static gt_status read_tolerance(section_reader *r, const char *name, const ini_entry *entry) {
    defined_operand *output = NULL;
    GT_TRY(find_output(r, name, &output));
    if (gt_text_number(entry->value, &output->tolerance) && output->tolerance >= 0 &&
        isfinite(output->tolerance))
        return GT_OK;
    return GT_FAIL(r->error, GT_INVALID,
                   "'%.100s' is no tolerance; give a number from 0 up, such as 1e-3", entry->value);
}

static gt_status read_expect(section_reader *r, const char *name, const ini_entry *entry) {
    defined_operand *output = NULL;
    digest contents;
    GT_TRY(find_output(r, name, &output));
    GT_TRY(keys_path(r, entry, &output->expected));
    GT_TRY(source_digest(output->expected, &contents, r->error));
    keys_sign(r, entry->key, contents.hex);
    return GT_OK;
}

static gt_status read_work(section_reader *r, const char *name, const ini_entry *entry) {
    (void)name;
    defined_op *d = r->into;
    return expression_parse(r->memory, entry->value, entry->origin, r->names,
                            strcasecmp(entry->key, "flops") == 0 ? &d->flops : &d->bytes, r->error);
}

static const key keys[] = {
    {"axis.", AXES, KEY_UNSIGNED, read_axis},
    {"let.", LETS, 0, keys_read_let},
    {"input.", OPERANDS, 0, read_input},
    {"fixed.", OPERANDS, 0, read_fixed},
    {"inout.", OPERANDS, 0, read_inout},
    {"output.", OPERANDS, 0, read_output},
    {"flops", THE_REST, KEY_UNSIGNED, read_work},
    {"bytes", THE_REST, KEY_UNSIGNED, read_work},
    {"tolerance.", THE_REST, 0, read_tolerance},
    {"expect.", THE_REST, KEY_UNSIGNED, read_expect},
    {"reference", THE_REST, KEY_UNSIGNED, NULL},
    {"description", THE_REST, KEY_UNSIGNED, NULL},
    {0},
};

gt_status operation_read(section_reader *r, defined_op **out) {
    GT_TRY(pool_alloc(r->memory, sizeof **out, out, r->error));
    defined_op *d = r->into = *out;
    GT_TRY(keys_check(r, keys));
    GT_TRY(keys_bar_device(r, "is known only to a variant on the GPU"));
    for (int pass = 0; pass < PASSES; pass++) GT_TRY(keys_read(r, keys, pass));
    const ini_entry *description = ini_find(r->section, "description");
    d->op = (gt_op){.size = sizeof(gt_op),
                    .name = r->section->name,
                    .description = description ? description->value : "an operation from a config",
                    .revision = d->revision.hex,
                    .axes = d->axes,
                    .ports = d->ports,
                    .context = d};
    operation_equip(&d->op);
    d->origin = r->section->origin;
    d->names = r->names;
    d->reference = ini_find(r->section, "reference");
    /* The version is that of the fills and the check. */
    d->revision = hash_texts(hash_text("operation 1"), r->signed_lines.items);
    if (gt_op_has_role(&d->op, GT_OUTPUT) || gt_op_has_role(&d->op, GT_IN_PLACE)) return GT_OK;
    return GT_FAIL(r->error, GT_INVALID,
                   "%s: %s has no output; add a line such as 'output.y = f32[n]'", d->origin,
                   d->op.name);
}

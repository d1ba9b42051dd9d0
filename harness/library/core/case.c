#include "harness/library/core/case.h"

#include "harness/library/core/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct setting {
    char *text; /* canonical, or NULL */
    axis_value value;
} setting;

typedef struct slot {
    const gt_axis *axis;
    setting given, preset;
} slot;

struct gt_case {
    const gt_op *op;
    int count;
    slot slots[];
};

static const gt_axis common_axes[] = {
    {.name = "data",
     .description = "where inputs start and outputs must end; host if there is no GPU",
     .type = GT_AXIS_CHOICE,
     .preset = "device",
     .choices = (const char *const[]){"device", "host", NULL},
     .match = GT_MATCH_PREFERRED},
    {.name = "cache",
     .description = "cold flushes the caches before each timed step",
     .type = GT_AXIS_CHOICE,
     .preset = "cold",
     .choices = (const char *const[]){"cold", "hot", NULL},
     .match = GT_MATCH_PREFERRED},
    {.name = "reuse",
     .description = "runs that share the fixed inputs, and so one prepare",
     .type = GT_AXIS_INT,
     .preset = "1",
     .min = 1,
     .max = 1e12},
};

/* Capitals matter only between two axes that differ in nothing else. */
static int index_of(const gt_case *spec, const char *name) {
    for (int i = 0; i < spec->count; i++)
        if (strcmp(spec->slots[i].axis->name, name) == 0) return i;
    for (int i = 0; i < spec->count; i++)
        if (strcasecmp(spec->slots[i].axis->name, name) == 0) return i;
    return -1;
}

/* -1 if it is none of them. */
static int choice_index(const gt_axis *axis, const char *text) {
    for (int i = 0; axis->choices && axis->choices[i]; i++)
        if (strcasecmp(axis->choices[i], text) == 0) return i;
    return -1;
}

static bool is_number(const gt_axis *axis, const char *text) {
    if (axis->type == GT_AXIS_NAMES) return gt_text_number(text, &(double){0});
    return (axis->type == GT_AXIS_INT || axis->type == GT_AXIS_REAL) &&
           choice_index(axis, text) < 0;
}

static gt_status canonical_number(const gt_axis *axis, const char *text, char out[NUMBER_SIZE],
                                  gt_error *error) {
    const bool whole = axis->type != GT_AXIS_REAL;
    double value = 0;
    if (gt_text_number(text, &value) && value >= axis->min && value <= axis->max &&
        (!whole || value == floor(value))) {
        text_from_number(value, out);
        return GT_OK;
    }
    char min[NUMBER_SIZE], max[NUMBER_SIZE];
    text_from_number(axis->min, min);
    text_from_number(axis->max, max);
    return GT_FAIL(error, GT_INVALID, "%s=%.200s: give a %snumber from %s to %s%s%s", axis->name,
                   text, whole ? "whole " : "", min, max, axis->choices ? ", or " : "",
                   axis->choices ? axis->choices[0] : "");
}

axis_value axis_value_of(const gt_axis *axis, const char *text) {
    axis_value value = {.choice = text ? choice_index(axis, text) : -1};
    if (!text || !is_number(axis, text) || !gt_text_number(text, &value.number)) value.number = NAN;
    return value;
}

/* Replaces *field with a copy of `text`, which may be NULL. */
static gt_status keep(const gt_axis *axis, setting *field, const char *text, gt_error *error) {
    char *copy = text ? strdup(text) : NULL;
    if (text && !copy) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    free(field->text);
    *field = (setting){copy, axis_value_of(axis, copy)};
    return GT_OK;
}

static gt_status parse_into(const gt_axis *axis, const char *text, setting *field,
                            gt_error *error) {
    if (!text[0]) return GT_FAIL(error, GT_INVALID, "%s has an empty value", axis->name);
    if (is_number(axis, text)) {
        char number[NUMBER_SIZE];
        GT_TRY(canonical_number(axis, text, number, error));
        return keep(axis, field, number, error);
    }
    const int choice = choice_index(axis, text);
    if (choice >= 0) return keep(axis, field, axis->choices[choice], error);
    if (axis->type != GT_AXIS_CHOICE) return keep(axis, field, text, error);
    gt_error_unknown(error, axis->name, text, axis->choices);
    return GT_INVALID;
}

static slot empty_slot(const gt_axis *axis) {
    const setting none = {NULL, axis_value_of(axis, NULL)};
    return (slot){axis, none, none};
}

static gt_status allocate(const gt_op *op, gt_case **out, gt_error *error) {
    int own = 0;
    while (op->axes && op->axes[own].name) own++;
    const int count = own + (int)(sizeof common_axes / sizeof *common_axes);
    gt_case *spec = calloc(1, sizeof *spec + (size_t)count * sizeof(slot));
    if (!spec) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    spec->op = op;
    spec->count = count;
    for (int i = 0; i < count; i++)
        spec->slots[i] = empty_slot(i < own ? &op->axes[i] : &common_axes[i - own]);
    *out = spec;
    return GT_OK;
}

static gt_status hand_over(gt_case *spec, gt_status status, gt_case **out) {
    if (status == GT_OK)
        *out = spec;
    else
        gt_case_free(spec);
    return status;
}

gt_status gt_case_create(const gt_op *op, gt_case **out, gt_error *error) {
    gt_case *spec = NULL;
    GT_TRY(allocate(op, &spec, error));
    gt_status status = GT_OK;
    for (slot *s = spec->slots; s < spec->slots + spec->count && status == GT_OK; s++)
        if (s->axis->preset) status = parse_into(s->axis, s->axis->preset, &s->preset, error);
    return hand_over(spec, status, out);
}

gt_status gt_case_copy(const gt_case *source, gt_case **out, gt_error *error) {
    gt_case *spec = NULL;
    GT_TRY(allocate(source->op, &spec, error));
    gt_status status = GT_OK;
    for (int i = 0; i < spec->count && status == GT_OK; i++) {
        slot *s = &spec->slots[i];
        status = keep(s->axis, &s->given, source->slots[i].given.text, error);
        if (status == GT_OK)
            status = keep(s->axis, &s->preset, source->slots[i].preset.text, error);
    }
    return hand_over(spec, status, out);
}

void gt_case_free(gt_case *spec) {
    for (int i = 0; spec && i < spec->count; i++) {
        free(spec->slots[i].given.text);
        free(spec->slots[i].preset.text);
    }
    free(spec);
}

gt_status gt_case_find_axis(const gt_case *spec, const char *name, const gt_axis **out,
                            gt_error *error) {
    const int i = index_of(spec, name);
    if (i >= 0) {
        *out = spec->slots[i].axis;
        return GT_OK;
    }
    text_options options = {.given = name};
    for (int j = 0; j < spec->count; j++) text_offer(&options, spec->slots[j].axis->name);
    text_unknown(&options, "axis", error);
    return GT_CONTEXT(error, GT_INVALID, "%s", spec->op->name);
}

gt_status gt_case_set(gt_case *spec, const char *axis, const char *text, gt_error *error) {
    const gt_axis *found = NULL;
    GT_TRY(gt_case_find_axis(spec, axis, &found, error));
    return parse_into(found, text, &spec->slots[index_of(spec, axis)].given, error);
}

gt_status gt_case_set_number(gt_case *spec, const char *axis, double value, gt_error *error) {
    const gt_axis *found = NULL;
    char text[NUMBER_SIZE];
    GT_TRY(gt_case_find_axis(spec, axis, &found, error));
    text_from_number(fmin(fmax(value, found->min), found->max), text);
    return gt_case_set(spec, axis, text, error);
}

gt_status gt_case_set_default(gt_case *spec, const char *axis, const char *text, gt_error *error) {
    const gt_axis *found = NULL;
    GT_TRY(gt_case_find_axis(spec, axis, &found, error));
    return parse_into(found, text, &spec->slots[index_of(spec, axis)].preset, error);
}

void gt_case_clear(gt_case *spec, const char *axis) {
    const int i = index_of(spec, axis);
    if (i < 0) return;
    free(spec->slots[i].given.text);
    free(spec->slots[i].preset.text);
    spec->slots[i] = empty_slot(spec->slots[i].axis);
}

gt_status gt_case_settle(gt_case *spec, gt_error *error) {
    return spec->op->settle ? spec->op->settle(spec, error) : GT_OK;
}

const gt_op *gt_case_op(const gt_case *spec) { return spec->op; }

const gt_axis *gt_case_axis(const gt_case *spec, int index) {
    return index >= 0 && index < spec->count ? spec->slots[index].axis : NULL;
}

static const setting *setting_at(const gt_case *spec, int index) {
    return spec->slots[index].given.text ? &spec->slots[index].given : &spec->slots[index].preset;
}

axis_value case_value_at(const gt_case *spec, int index) { return setting_at(spec, index)->value; }

const char *gt_case_text(const gt_case *spec, const char *axis) {
    const int i = index_of(spec, axis);
    return i < 0 ? NULL : setting_at(spec, i)->text;
}

double gt_case_real(const gt_case *spec, const char *axis) {
    const int i = index_of(spec, axis);
    return i < 0 || isnan(case_value_at(spec, i).number) ? 0 : case_value_at(spec, i).number;
}

int64_t gt_case_int(const gt_case *spec, const char *axis) {
    return (int64_t)gt_case_real(spec, axis);
}

bool gt_case_is(const gt_case *spec, const char *axis, const char *choice) {
    const char *text = gt_case_text(spec, axis);
    return text && strcmp(text, choice) == 0;
}

bool gt_case_is_number(const gt_case *spec, const char *axis) {
    const char *text = gt_case_text(spec, axis);
    return text && is_number(spec->slots[index_of(spec, axis)].axis, text);
}

bool gt_case_is_file(const gt_case *spec, const char *axis) {
    const char *text = gt_case_text(spec, axis);
    if (!text) return false;
    const gt_axis *found = spec->slots[index_of(spec, axis)].axis;
    return found->type == GT_AXIS_FILE && choice_index(found, text) < 0;
}

bool gt_case_is_set(const gt_case *spec, const char *axis) {
    const int i = index_of(spec, axis);
    return i >= 0 && spec->slots[i].given.text;
}

bool gt_case_is_default(const gt_case *spec, const char *axis) {
    if (!gt_case_is_set(spec, axis)) return true;
    const char *preset = spec->slots[index_of(spec, axis)].preset.text;
    return preset && gt_case_is(spec, axis, preset);
}

gt_dtype gt_case_dtype(const gt_case *spec) {
    const char *name = gt_case_text(spec, "dtype");
    return name ? gt_dtype_named(name) : GT_F64;
}

/* The table as a C header that stands alone. */
#include "harness/outputs/table/formats.h"

#include "harness/library/core/embed.h"
#include "harness/store/axes.h"
#include "harness/util/alloc.h"
#include "harness/util/template.h"

#include <stdlib.h>
#include <string.h>

EMBED(header_template, "harness/outputs/table/header.h.in");

/* Inside a string literal. '?' could start a trigraph. */
static void write_escaped(FILE *file, const char *text, const char *also) {
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (strchr(also, *c))
            fputc('_', file);
        else if (*c < ' ' || *c > '~' || strchr("\"\\?", *c))
            fprintf(file, "\\%03o", *c);
        else
            fputc(*c, file);
    }
}

static void write_string(FILE *file, const char *text) {
    fputc('"', file);
    write_escaped(file, text, "");
    fputc('"', file);
}

/* The separator cannot also be inside a value. */
static void write_values(FILE *file, const named_values *values, const char *separator,
                         bool first) {
    for (size_t i = 0; i < values->count; i++) {
        if (i || !first) fputs(separator, file);
        write_escaped(file, values->items[i].name, separator);
        fputc('=', file);
        write_escaped(file, values->items[i].text, separator);
    }
}

/* The entries, and the rules of their axes. Entries with the same rules share them. */
typedef struct header {
    const device_results *device;
    strings rules;    /* each is the C of an array's elements */
    size_t *rule_of;  /* by case */
    strings features; /* of the operation whose rules are being written */
} header;

static gt_status write_axis(FILE *file, json_t *axis, gt_error *error) {
    static const char *const types[] = {"INT", "REAL", "CHOICE", "FILE", "NAMES"};
    static const char *const matches[] = {"PLAIN", "ROUND_UP", "ACCURACY", "NEVER", "PREFERRED"};
    const char *name = NULL, *defaults[2] = {0};
    int type = 0, match = 0;
    double limits[2] = {0};
    json_t *choices = NULL;
    if (json_unpack(axis, "{ss si si sF sF so ss ss}", "name", &name, "type", &type, "match",
                    &match, "min", &limits[0], "max", &limits[1], "choices", &choices, "preset",
                    &defaults[0], "default", &defaults[1]) != 0 ||
        type < 0 || type > GT_AXIS_NAMES || match < 0 || match > GT_MATCH_PREFERRED)
        return GT_FAIL(error, GT_INVALID, "the database's description of an axis is damaged");
    fputs("    {\"", file);
    write_escaped(file, name, " ");
    fprintf(file, "\", GPUTUNE_%s, GPUTUNE_%s, %.17g, %.17g, \"", types[type], matches[match],
            limits[0], limits[1]);
    for (size_t i = 0; json_string_value(json_array_get(choices, i)); i++) {
        if (i) fputc(' ', file);
        write_escaped(file, json_string_value(json_array_get(choices, i)), " ");
    }
    for (int i = 0; i < 2; i++) {
        fputs("\", \"", file);
        write_escaped(file, defaults[i], " ");
    }
    fputs("\"},\n", file);
    return GT_OK;
}

/* Not every case has every feature, so an operation's are those of any of its entries. */
static void gather_features(header *h, const char *op) {
    strings_clear(&h->features);
    for (const case_results *of = h->device->cases; of < h->device->cases + h->device->count; of++)
        for (size_t i = 0; i < of->features.count && strcmp(of->op, op) == 0 && results_pick(of);
             i++)
            strings_add_new(&h->features, of->features.items[i].name);
}

static gt_status write_axes(FILE *file, const gt_registry *registry, const header *h,
                            const case_results *of, gt_error *error) {
    json_t *axes = NULL;
    gt_status status = axes_recall(registry, h->device, of, &axes, error);
    for (size_t i = 0; i < json_array_size(axes) && status == GT_OK; i++)
        status = write_axis(file, json_array_get(axes, i), error);
    json_decref(axes);
    for (size_t i = 0; i < h->features.count; i++) {
        fputs("    {\"", file);
        write_escaped(file, h->features.items[i], " ");
        fputs("\", GPUTUNE_FEATURE, GPUTUNE_PLAIN, -HUGE_VAL, HUGE_VAL, \"\", \"\", \"\"},\n",
              file);
    }
    return status;
}

static gt_status add_rules(header *h, const gt_registry *registry, size_t index, gt_error *error) {
    char *text = NULL;
    size_t bytes = 0, *place = &h->rule_of[index];
    FILE *file = open_memstream(&text, &bytes);
    gt_status status =
        file ? write_axes(file, registry, h, &h->device->cases[index], error) : GT_OK;
    if (!file || fclose(file) != 0)
        status = GT_FAIL(error, GT_NO_MEMORY, "out of memory for the table");
    if (status == GT_OK) {
        strings_add_new(&h->rules, text);
        while (strcmp(h->rules.items[*place], text) != 0) ++*place;
    }
    free(text);
    return status;
}

static bool have_same_rules(const case_results *a, const case_results *b) {
    return strcmp(a->op, b->op) == 0 && a->described_axes[0] &&
           strcmp(a->described_axes, b->described_axes) == 0;
}

static void write_rules(FILE *file, const void *context) {
    const header *h = context;
    for (size_t i = 0; i < h->rules.count; i++)
        fprintf(file,
                "static const gputune_axis gputune_rules_%zu[] = {\n%s"
                "    {NULL, 0, 0, 0, 0, NULL, NULL, NULL},\n};\n\n",
                i, h->rules.items[i]);
}

static void write_version(FILE *file, const void *context) {
    (void)context;
    fprintf(file, "%d", TABLE_VERSION);
}

static void write_device(FILE *file, const void *context) {
    write_string(file, ((const header *)context)->device->name);
}

static void write_environment(FILE *file, const void *context) {
    fputc('"', file);
    write_values(file, &((const header *)context)->device->facts, ";", true);
    fputc('"', file);
}

static void write_entries(FILE *file, const void *context) {
    const header *h = context;
    const device_results *device = h->device;
    for (size_t i = 0; i < device->count; i++) {
        const case_results *results = &device->cases[i];
        const result *winner = results_pick(results);
        if (!winner) continue;
        fputs("    {", file);
        write_string(file, results->op);
        fputs(", \"", file);
        write_values(file, &results->axes, " ", true);
        write_values(file, &results->features, " ", false);
        fputs("\", ", file);
        write_string(file, winner->variant);
        fputs(", ", file);
        write_string(file, winner->params);
        fprintf(file, ", %.6g, gputune_rules_%zu, ", winner->score_s, h->rule_of[i]);
        write_string(file, winner->conditions);
        fputs("},\n", file);
    }
}

gt_status table_write_header(FILE *file, const void *device, gt_error *error) {
    static const template_slot slots[] = {
        {"version", NULL, write_version},         {"device", NULL, write_device},
        {"environment", NULL, write_environment}, {"rules", NULL, write_rules},
        {"entries", NULL, write_entries},         {0},
    };
    header h = {.device = device};
    gt_registry *builtins = NULL;
    gt_status status = gt_registry_create(&builtins, error);
    h.rule_of = xcalloc(h.device->count, sizeof *h.rule_of);
    const case_results *cases = h.device->cases, *last = NULL;
    for (size_t i = 0; i < h.device->count && status == GT_OK; i++) {
        if (!results_pick(&cases[i])) continue;
        if (!last || strcmp(last->op, cases[i].op) != 0) gather_features(&h, cases[i].op);
        if (last && have_same_rules(last, &cases[i]))
            h.rule_of[i] = h.rule_of[last - cases];
        else
            status = add_rules(&h, builtins, i, error);
        last = &cases[i];
    }
    if (status == GT_OK) template_write(file, header_template, slots, &h);
    gt_registry_free(builtins);
    strings_clear(&h.rules);
    strings_clear(&h.features);
    free(h.rule_of);
    return status;
}

/* The table as a C header that stands alone. */
#include "harness/table/formats.h"

#include "harness/util/embed.h"
#include "harness/util/template.h"

#include <string.h>

EMBED(header_template, "harness/table/header.h.in");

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

static void write_names(FILE *file, const named_values *axes, gt_match rule) {
    fputc('"', file);
    for (size_t i = 0, written = 0; i < axes->count; i++)
        if (axes->items[i].rule == rule)
            fprintf(file, "%s%s=", written++ ? " " : "", axes->items[i].name);
    fputc('"', file);
}

static void write_version(FILE *file, const void *context) {
    (void)context;
    fprintf(file, "%d", TABLE_VERSION);
}

static void write_device(FILE *file, const void *device) {
    write_string(file, ((const device_results *)device)->name);
}

static void write_environment(FILE *file, const void *device) {
    fputc('"', file);
    write_values(file, &((const device_results *)device)->facts, ";", true);
    fputc('"', file);
}

static void write_entries(FILE *file, const void *context) {
    const device_results *device = context;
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
        fprintf(file, ", %.6g, ", winner->score_s);
        write_names(file, &results->axes, GT_MATCH_ACCURACY);
        fputs(", ", file);
        write_names(file, &results->axes, GT_MATCH_ROUND_UP);
        fputs("},\n", file);
    }
}

gt_status table_write_header(FILE *file, const void *device, gt_error *error) {
    (void)error;
    static const template_slot slots[] = {
        {"version", NULL, write_version},
        {"device", NULL, write_device},
        {"environment", NULL, write_environment},
        {"entries", NULL, write_entries},
        {0},
    };
    template_write(file, header_template, slots, device);
    return GT_OK;
}

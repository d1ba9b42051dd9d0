/* The table for spreadsheets: a row for each case, and a column for every axis of any operation. */
#include "harness/outputs/table/formats.h"

#include "harness/util/alloc.h"

#include <math.h>
#include <string.h>

static void write_cell(FILE *file, const char *text) {
    /* A spreadsheet would run a cell that starts like a formula. */
    const bool is_formula = text[0] && strchr("=+-@\t\r", text[0]),
               needs_quotes = strpbrk(text, ",\"\r\n");
    fprintf(file, ",%s%s", needs_quotes ? "\"" : "", is_formula ? "'" : "");
    for (; *text; text++) {
        if (*text == '"') fputc('"', file);
        fputc(*text, file);
    }
    if (needs_quotes) fputc('"', file);
}

static void write_number(FILE *file, double value) {
    fputc(',', file);
    if (!isnan(value)) fprintf(file, "%.6g", value);
}

static void write_row(FILE *file, const char *device, const case_results *results,
                      const strings *axes) {
    const result *winner = results_pick(results);
    if (!winner) return;
    const char *const texts[] = {device,          results->op,    results->key,
                                 winner->variant, winner->params, winner->kind};
    const double numbers[] = {winner->score_s, winner->ci_low_s, winner->ci_high_s,
                              results_speedup(results, winner, "naive"),
                              results_speedup(results, winner, "vendor")};
    fprintf(file, "%d", TABLE_VERSION);
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) write_cell(file, texts[i]);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) write_number(file, numbers[i]);
    for (size_t i = 0; i < axes->count; i++) {
        const named_value *value = values_named(&results->axes, axes->items[i]);
        write_cell(file, value ? value->text : "");
    }
    fputc('\n', file);
}

gt_status table_write_csv(FILE *file, const void *context, gt_error *error) {
    (void)error;
    const device_results *device = context;
    strings axes = {0};
    for (const case_results *each = device->cases; each < device->cases + device->count; each++)
        for (size_t i = 0; i < each->axes.count; i++)
            strings_add_new(&axes, each->axes.items[i].name);
    fputs("format_version,device,op,case_key,variant,params,kind,score_s,ci_low_s,ci_high_s,vs_"
          "naive,vs_vendor",
          file);
    for (size_t i = 0; i < axes.count; i++) write_cell(file, axes.items[i]);
    fputc('\n', file);
    for (size_t i = 0; i < device->count; i++)
        write_row(file, device->name, &device->cases[i], &axes);
    strings_clear(&axes);
    return GT_OK;
}

/* A device's first page: what to use, what it gains, and the tables to download. */
#include "reports/page.h"

#include "harness/outputs/table/formats.h"
#include "harness/util/alloc.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_WINNERS_NAMED = 3 };

static void write_winners(const page *p, const op_section *c) {
    const palette variants = palette_for(&p->colours, c->cases->op);
    size_t *wins = xcalloc(variants.count, sizeof *wins),
           *order = xcalloc(variants.count, sizeof *order), count = 0;
    for (const case_results *each = c->cases; each < c->end; each++)
        if (results_winner(each))
            wins[palette_find(&variants, each->rows->variant) - variants.items]++;
    for (size_t i = 0; i < variants.count; i++) {
        size_t at = wins[i] ? count++ : 0;
        for (; at > 0 && wins[order[at - 1]] < wins[i]; at--) order[at] = order[at - 1];
        if (wins[i]) order[at] = i;
    }
    for (size_t i = 0; i < count && i < MOST_WINNERS_NAMED; i++)
        HTML(p->file, "wins", palette_class(&variants.items[order[i]]).text,
             variants.items[order[i]].variant, say_count((double)wins[order[i]]).text);
    if (count > MOST_WINNERS_NAMED)
        HTML(p->file, "more-wins", say_count((double)(count - MOST_WINNERS_NAMED)).text);
    HTML(p->file, count ? "shares" : "no-wins", NULL);
    for (size_t i = 0; i < count; i++)
        HTML(p->file, "share", palette_class(&variants.items[order[i]]).text,
             say_as("%.0f", (double)wins[order[i]]).text, variants.items[order[i]].variant);
    HTML(p->file, "end-shares", NULL);
    FREE_EACH(wins, order);
}

static void write_gain(const page *p, const op_section *c, const char *kind, const char *heading) {
    double sum = 0, count = 0, least = INFINITY, most = 0;
    for (const case_results *each = c->cases; each < c->end; each++) {
        const double gain = results_speedup(each, results_winner(each), kind);
        if (!(gain > 0 && isfinite(gain))) continue;
        sum += log(gain);
        count++;
        least = fmin(least, gain);
        most = fmax(most, gain);
    }
    char *range = count > 1 ? xformat("%s to %s", say_gain(least).text, say_gain(most).text) : NULL;
    if (count && count < (double)(c->end - c->cases))
        xappend(&range, "%sin %s case%s", range ? ", " : "", say_count(count).text, plural(count));
    HTML(p->file, count ? "gain" : "no-gain", heading, say_gain(exp(sum / count)).text, range);
    free(range);
}

static void write_download(page *p, const device_results *device, output_writer *write,
                           const char *name) {
    char *held = NULL;
    size_t bytes = 0;
    FILE *memory = open_memstream(&held, &bytes);
    gt_status status = memory ? write(memory, device, p->status == GT_OK ? p->error : NULL) : GT_OK;
    const bool has_failed = !memory || ferror(memory);
    if (((memory && fclose(memory) != 0) || has_failed) && status == GT_OK)
        status = GT_FAIL(p->error, GT_NO_MEMORY, "out of memory for the table");
    if (p->status == GT_OK) p->status = status;
    HTML(p->file, "download", name);
    html_base64(p->file, held, status == GT_OK ? bytes : 0);
    HTML(p->file, "end-download", name);
    free(held);
}

static phrase ceiling(const device_results *device, const char *name, const char *format) {
    const named_value *found = values_named(&device->ceilings, name);
    return say_as(format, found ? found->number / 1e12 : NAN);
}

static void write_machine(const page *p, const device_results *device) {
    HTML(p->file, "machine", NULL);
    if (device->ceilings.count)
        HTML(p->file, "ceilings", ceiling(device, "copy_bytes_per_s", "%.3g TB/s").text,
             ceiling(device, "fp32_flops_per_s", "%.3g TFLOP/s").text,
             ceiling(device, "fp64_flops_per_s", "%.3g TFLOP/s").text);
    HTML(p->file, "facts", NULL);
    for (size_t i = 0; i < device->facts.count; i++)
        HTML(p->file, "fact", device->facts.items[i].name, device->facts.items[i].text);
    HTML(p->file, "end-overview", NULL);
}

void overview_write(page *p, const device_results *device) {
    const named_value *driver = values_named(&device->facts, "driver");
    char *facts = xformat("%s case%s · %s%s · swept %.10s", say_count((double)device->count).text,
                          plural((double)device->count), driver ? "driver " : "no GPU",
                          driver ? driver->text : "", device->swept_at);
    HTML(p->file, "overview", page_device_id(p, device).text, device->name, facts);
    free(facts);
    for (op_section c = {.device = device}; op_section_next(p, &c);) {
        const double count = (double)(c.end - c.cases);
        HTML(p->file, "summary", c.id, c.cases->op, say_count(count).text, plural(count));
        write_winners(p, &c);
        write_gain(p, &c, "naive", "over naive");
        write_gain(p, &c, "vendor", "over the best vendor");
        HTML(p->file, "end-row", NULL);
    }
    HTML(p->file, "downloads", NULL);
    write_download(p, device, table_write_json, "tuning.json");
    write_download(p, device, table_write_csv, "tuning.csv");
    write_download(p, device, table_write_header, "tuning.h");
    failures_write(p, device);
    write_machine(p, device);
}

#include "reports/report.h"

#include "harness/util/build_id.h"
#include "harness/util/embed.h"
#include "harness/util/template.h"
#include "harness/util/units.h"
#include "reports/html.h"

#include <math.h>
#include <string.h>

EMBED(page_html, "reports/assets/page.html");
EMBED(style_css, "reports/assets/style.css");
EMBED(charts_js, "reports/assets/charts.js");
EMBED(chart_licence, SHARE "/doc/libjs-chart.js/copyright");
EMBED(chart_library, SHARE "/javascript/chart.js/chart.min.js");

static phrase number(const char *format, double value) {
    phrase out = {"-"};
    if (!isnan(value)) snprintf(out.text, sizeof out.text, format, value);
    return out;
}

static void write_machine(FILE *file, const device_results *device) {
    HTML(file, "device", device->name, device->swept_at);
    for (size_t i = 0; i < device->facts.count; i++)
        HTML(file, "fact", device->facts.items[i].name, device->facts.items[i].text);
    for (size_t i = 0; i < device->ceilings.count; i++)
        HTML(file, "fact", device->ceilings.items[i].name,
             number("%.3g", device->ceilings.items[i].number).text);
    HTML(file, "end-facts", NULL);
}

static void write_candidate(FILE *file, const result *row) {
    HTML(file, "candidate", row->variant, row->kind,
         row->ok ? number("%.6g", row->score_s).text : "",
         row->winner ? "winner"
         : row->tied ? "tied"
                     : row->status,
         row->name);
    if (!row->ok) {
        HTML(file, "trouble", row->reason);
        return;
    }
    HTML(file, "measures", say_time(row->score_s).text,
         say_interval(row->ci_low_s, row->ci_high_s).text, number("%.0f", row->samples).text,
         row->prepare_s > 0 ? say_time(row->prepare_s).text : "-", number("%.2g", row->error).text,
         say_bytes(row->peak_device_bytes).text, row->metrics, row->reason);
}

static void write_case(FILE *file, const case_results *results) {
    const result *winner = results_winner(results);
    size_t troubles = 0;
    for (size_t i = 0; i < results->count; i++)
        troubles += !results->rows[i].ok && strcmp(results->rows[i].status, "declined") != 0 &&
                    strcmp(results->rows[i].status, "skipped") != 0;
    const char *no_winner = results->stale ? "stale: sweep it again" : "no winner";
    HTML(file, "case", results->label, winner ? winner->name : no_winner,
         winner ? say_time(winner->score_s).text : "-",
         say_ratio(results_speedup(results, winner, "naive")).text,
         say_ratio(results_speedup(results, winner, "vendor")).text,
         troubles ? number("%.0f wrong or failed", (double)troubles).text : "");
    for (size_t i = 0; i < results->axes.count; i++)
        HTML(file, "axis", results->axes.items[i].name, results->axes.items[i].text);
    HTML(file, "candidates", results->arguments);
    for (size_t i = 0; i < results->count; i++) write_candidate(file, &results->rows[i]);
    HTML(file, "end-case", NULL);
}

static void write_devices(FILE *file, const void *context) {
    const all_results *all = context;
    if (all->count == 0) HTML(file, "empty", NULL);
    for (size_t d = 0; d < all->count; d++) {
        const device_results *device = &all->devices[d];
        write_machine(file, device);
        for (size_t i = 0; i < device->count; i++) {
            const char *op = device->cases[i].op;
            if (i == 0 || strcmp(op, device->cases[i - 1].op) != 0) HTML(file, "operation", op);
            write_case(file, &device->cases[i]);
            if (i + 1 == device->count || strcmp(op, device->cases[i + 1].op) != 0)
                HTML(file, "end-section", NULL);
        }
        HTML(file, "end-section", NULL);
    }
}

gt_status report_write(FILE *file, const void *all, gt_error *error) {
    (void)error;
    static const template_slot slots[] = {
        {"style", style_css, NULL},
        {"devices", NULL, write_devices},
        {"build", build_id, NULL},
        {"chart_licence", chart_licence, NULL},
        {"chart_library", chart_library, NULL},
        {"charts", charts_js, NULL},
        {0},
    };
    template_write(file, page_html, slots, all);
    return GT_OK;
}

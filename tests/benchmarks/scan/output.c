#include "tests/benchmarks/scan/output.h"

#include "harness/library/core/embed.h"
#include "harness/util/output.h"
#include "harness/util/template.h"
#include "harness/util/text_table.h"
#include "harness/util/units.h"

#include <math.h>
#include <stdlib.h>

EMBED(plot_page, "tests/benchmarks/scan/plot.html");
#ifdef SHARE
EMBED(plot_licence, SHARE "/doc/libjs-chart.js/copyright");
EMBED(plot_library, SHARE "/javascript/chart.js/chart.min.js");
#else
static const char plot_licence[] = "", plot_library[] = "";
#endif

static phrase say_worst(finding found) {
    phrase said = {"-"};
    if (!isnan(found.worst))
        snprintf(said.text, sizeof said.text, "%.2f at n=%d", found.worst, found.n);
    return said;
}

void scan_write_summary(FILE *file, const scan *all) {
    text_table table = {.columns = "lllrlrlr"};
    TEXT_ROW(&table, "op", "dtype", "of", "sizes", "worst loss", say_as("over %g", MOST_LOSS).text,
             "worst jump", say_as("over %g", MOST_JUMP).text);
    for (const series *s = all->series; s < all->series + all->count; s++) {
        for (side of = CUSTOM; of < SIDES; of++) {
            const finding loss = series_worst(s, of, loss_at, MOST_LOSS),
                          jump = series_worst(s, of, jump_at, MOST_JUMP);
            int sizes = 0;
            for (size_t i = 0; i < s->count; i++) sizes += !isnan(s->points[i].times.member_s[of]);
            TEXT_ROW(&table, s->op, s->dtype, side_names[of], say_count(sizes).text,
                     of == VENDOR ? "" : say_worst(loss).text,
                     of == VENDOR ? "" : say_count(loss.misses).text, say_worst(jump).text,
                     say_count(jump.misses).text);
        }
    }
    text_table_write_text(file, &table, 0);
    strings_clear(&table.cells);
}

/* A number that is missing leaves its cell empty. */
static void write_cell(FILE *file, double value) {
    fputc(',', file);
    if (!isnan(value)) fprintf(file, "%.5g", value);
}

static void write_rows(FILE *file, const void *context) {
    const scan *all = context;
    fputs("op,dtype,n,batch,flops", file);
    for (side of = CUSTOM; of < SIDES; of++) {
        const char *name = side_names[of];
        fprintf(file, ",%s,%s_s,%s_loss,%s_jump", name, name, name, name);
    }
    for (const series *s = all->series; s < all->series + all->count; s++) {
        for (const point *p = s->points; p < s->points + s->count; p++) {
            fprintf(file, "\n%s,%s,%d,%lld", s->op, s->dtype, p->n, (long long)p->batch);
            write_cell(file, p->times.member_flops);
            for (side of = CUSTOM; of < SIDES; of++) {
                fprintf(file, ",%s", p->times.names[of]);
                write_cell(file, p->times.member_s[of]);
                write_cell(file, loss_at(p, of));
                write_cell(file, jump_at(p, of));
            }
        }
    }
    fputc('\n', file);
}

static void write_summary(FILE *file, const void *context) { scan_write_summary(file, context); }

static gt_status write_csv(FILE *file, const void *context, gt_error *error) {
    (void)error;
    write_rows(file, context);
    return GT_OK;
}

static gt_status write_plot(FILE *file, const void *context, gt_error *error) {
    (void)error;
    const phrase loss = say_as("%g", MOST_LOSS), jump = say_as("%g", MOST_JUMP);
    const template_slot slots[] = {{"device", ((const scan *)context)->device, NULL},
                                   {"most_loss", loss.text, NULL},
                                   {"most_jump", jump.text, NULL},
                                   {"summary", NULL, write_summary},
                                   {"rows", NULL, write_rows},
                                   {"chart_licence", plot_licence, NULL},
                                   {"chart_library", plot_library, NULL},
                                   {0}};
    template_write(file, plot_page, slots, context);
    return GT_OK;
}

gt_status scan_write_files(const scan *all, const char *stem, gt_error *error) {
    char *csv = xformat("%s.csv", stem), *html = xformat("%s.html", stem);
    gt_status status = output_write(csv, write_csv, all, error);
    if (status == GT_OK) status = output_write(html, write_plot, all, error);
    FREE_EACH(csv, html);
    return status;
}

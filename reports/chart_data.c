/* The numbers behind an operation's charts, as JSON. assets/cases.js names the columns. */
#include "reports/page.h"

#include "harness/results/estimate.h"
#include "harness/util/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Samples are given for the best candidates of this many variants, thinned to this many. */
enum { MOST_SAMPLED = 8, MOST_SAMPLES = 40 };

typedef struct numbers {
    double *items;
    size_t count;
} numbers;

static void take_number(sqlite3_stmt *row, void *context) {
    numbers *list = context;
    *PUSH(list->items, list->count) = sqlite3_column_double(row, 0);
}

/* Evenly spaced in rank, each in ten-thousandths above the score. */
static void write_samples(page *p, const case_results *each, const result *row) {
    const named_value *reuse = values_named(&each->axes, "reuse");
    numbers scores = {0};
    page_query(p, "report_samples", VALUES(INT(row->outcome_id), REAL(reuse ? reuse->number : 1)),
               take_number, &scores);
    (void)estimate_of(scores.items, scores.count); /* which sorts them */
    const size_t shown = scores.count < MOST_SAMPLES ? scores.count : MOST_SAMPLES;
    fputs(",[", p->file);
    for (size_t i = 0; i < shown && row->score_s > 0; i++) {
        const double score = scores.items[shown > 1 ? i * (scores.count - 1) / (shown - 1) : 0];
        if (i) fputc(',', p->file);
        html_json_integer(p->file, lround(1e4 * (score / row->score_s - 1)));
    }
    fputc(']', p->file);
    free(scores.items);
}

static void write_case(page *p, const palette *variants, const case_results *each) {
    FILE *file = p->file;
    fputc('[', file);
    html_json_text(file, each->label);
    fputc(',', file);
    html_json_text(file, each->key);
    fputs(",{", file);
    for (size_t i = 0; i < each->axes.count; i++) {
        if (i) fputc(',', file);
        html_json_text(file, each->axes.items[i].name);
        fputc(':', file);
        html_json_text(file, each->axes.items[i].text);
    }
    fputc('}', file);
    html_json_numbers(file, (double[]){each->flops, each->bytes, results_winner(each) != NULL}, 3);
    fputs(",[", file);
    for (size_t i = 0, written = 0, sampled = 0; i < each->count; i++) {
        const result *row = &each->rows[i];
        if (!row->ok && outcome_named(row->status) != OUTCOME_WRONG) continue;
        fprintf(file, "%s[%td,", written++ ? "," : "",
                palette_find(variants, row->variant) - variants->items);
        html_json_text(file, row->params);
        html_json_numbers(file,
                          (double[]){row->score_s, row->ci_low_s, row->ci_high_s, row->error,
                                     row->tolerance, row->peak_device_bytes, row->peak_host_bytes,
                                     row->passes},
                          8);
        const bool follows_its_own = i > 0 && strcmp(row[-1].variant, row->variant) == 0;
        if (sampled < MOST_SAMPLED && !follows_its_own && results_leads_variant(each, row)) {
            write_samples(p, each, row);
            sampled++;
        }
        fputc(']', file);
    }
    fputs("]]", file);
}

void chart_data_write(page *p, const op_section *c) {
    FILE *file = p->file;
    const palette variants = palette_for(&p->colours, c->cases->op);
    fputs("{\"ceilings\":{", file);
    for (size_t i = 0; i < c->device->ceilings.count; i++) {
        const named_value *ceiling = &c->device->ceilings.items[i];
        if (i) fputc(',', file);
        html_json_text(file, ceiling->name);
        fprintf(file, isfinite(ceiling->number) ? ":%.5g" : ":null", ceiling->number);
    }
    fputs("},\"variants\":[", file);
    for (size_t i = 0; i < variants.count; i++) {
        fputs(i ? ",[" : "[", file);
        html_json_text(file, variants.items[i].variant);
        fputc(',', file);
        html_json_text(file, variants.items[i].kind);
        fprintf(file, ",\"%s\"]", palette_class(&variants.items[i]).text);
    }
    fputs("],\"cases\":[", file);
    for (const case_results *each = c->cases; each < c->end; each++) {
        if (each > c->cases) fputs(",\n", file);
        write_case(p, &variants, each);
    }
    fputs("]}", file);
}

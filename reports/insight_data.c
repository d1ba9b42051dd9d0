/* The numbers behind the charts of a variant's parameters, as JSON. assets/tuned.js names the
 * columns. */
#include "reports/page.h"

#include "harness/store/row_index.h"
#include "harness/util/alloc.h"

#include <math.h>
#include <stdlib.h>

typedef struct timeline {
    const case_results *results;
    row_index index;
    double *elapsed_s;
    int64_t race;
    double race_began_s, latest_s;
} timeline;

static void take_elapsed(sqlite3_stmt *row, void *context) {
    enum { RACE, NAME, ELAPSED };
    timeline *t = context;
    if (!t->index.rows) t->index = row_index_of(t->results);
    if (sqlite3_column_int64(row, RACE) != t->race) t->race_began_s = t->latest_s;
    t->race = sqlite3_column_int64(row, RACE);
    const double at_s = t->race_began_s + store_real(row, ELAPSED);
    t->latest_s = fmax(t->latest_s, at_s);
    char *name = store_text(row, NAME);
    const result *found = row_index_find(&t->index, name);
    free(name);
    if (!found) return;
    double *first_s = &t->elapsed_s[found - t->results->rows];
    *first_s = fmin(*first_s, at_s);
}

double *insight_elapsed(page *p, const case_results *each) {
    timeline t = {.results = each, .elapsed_s = xcalloc(each->count, sizeof *t.elapsed_s)};
    for (size_t i = 0; i < each->count; i++) t.elapsed_s[i] = NAN;
    page_query(p, "report_elapsed", VALUES(INT(each->id)), take_elapsed, &t);
    free(t.index.rows);
    return t.elapsed_s;
}

static void write_param(FILE *file, const tuned_param *param) {
    fputc('[', file);
    html_json_text(file, param->name);
    for (size_t i = 0; i < param->count; i++) {
        fputc(',', file);
        html_json_text(file, param->values[i]);
    }
    fputc(']', file);
}

static void write_candidate(FILE *file, const tuned_variant *v, const tuned_candidate *c,
                            double elapsed_s) {
    const bool was_tried = c->timed || outcome_named(c->row->status) != OUTCOME_SKIPPED;
    fputs("[[", file);
    for (size_t i = 0; i < v->param_count; i++) {
        if (i) fputc(',', file);
        html_json_integer(file, c->choices[i]);
    }
    fputc(']', file);
    if (was_tried) {
        const result *timed = c->timed ? c->timed : &(result){.metrics = "", .score_s = NAN};
        const double numbers[] = {timed->score_s, elapsed_s, result_metric(timed, "registers"),
                                  result_metric(timed, "occupancy"),
                                  result_metric(timed, "spill_bytes")};
        size_t count = sizeof numbers / sizeof *numbers;
        while (count > 1 && isnan(numbers[count - 1])) count--;
        html_json_numbers(file, numbers, count);
    }
    fputc(']', file);
}

void insight_data_write(const page *p, const case_results *each, const tuned_variant *v,
                        const double *elapsed_s) {
    FILE *file = p->file;
    fputc('[', file);
    html_json_text(file, v->name);
    fputs(",[", file);
    for (size_t i = 0; i < v->param_count; i++) {
        if (i) fputc(',', file);
        write_param(file, &v->params[i]);
    }
    fputs("],[", file);
    for (const tuned_candidate *c = v->candidates; c < v->candidates + v->count; c++) {
        if (c > v->candidates) fputc(',', file);
        write_candidate(file, v, c, elapsed_s[c->row - each->rows]);
    }
    fputs("]]", file);
}

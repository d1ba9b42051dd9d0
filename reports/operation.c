/* An operation's tables: a row for each case, and each case's candidates and profiles. They are in
 * noscript elements, whose text a browser does not parse: the script shows a part at a time. */
#include "reports/page.h"

#include "harness/library/core/candidate.h"
#include "harness/library/core/sweep_case.h"
#include "harness/util/alloc.h"
#include "harness/util/shell.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PARTS = 8, MOST_CANDIDATES_NAMED = 10 };

static void write_case_row(const page *p, const op_section *c, const case_results *each) {
    const result *winner = results_winner(each);
    HTML(p->file, "case-row", c->id, say_as("%.0f", (double)(each - c->cases)).text, each->label);
    if (winner)
        page_write_variant(p, each->op, winner->variant, winner->params);
    else
        HTML(p->file, "faint", each->stale ? "stale" : each->count ? "none" : "only profiled");
    HTML(p->file, "end-cell", NULL);
    page_write_number(p, winner ? winner->score_s : NAN, say_span);
    page_write_number(p, results_speedup(each, winner, "naive"), say_gain);
    page_write_number(p, results_speedup(each, winner, "vendor"), say_gain);
    HTML(p->file, "end-row", NULL);
}

static phrase say_error(double error) { return say_as("%.1e", error); }

/* The first warning, if several candidates have it word for word; else NULL. */
static const char *shared_warning(const case_results *each) {
    const char *first = NULL;
    for (const result *row = each->rows; row < each->rows + each->count; row++) {
        if (!row->ok || !row->reason[0]) continue;
        if (first && strcmp(first, row->reason) == 0) return first;
        if (!first) first = row->reason;
    }
    return NULL;
}

static void write_candidate(const page *p, const case_results *each, const result *row,
                            const char *footnote) {
    const char *status = row->winner ? "winner" : row->tied ? "tied" : row->status;
    HTML(p->file, "candidate", status);
    page_write_variant(p, each->op, row->variant, row->params);
    HTML(p->file, "kind", row->kind);
    page_write_number(p, row->score_s, say_span);
    page_write_number(p, row->score_s / each->rows->score_s, say_gain);
    HTML(p->file, "interval",
         row->ok ? with_micro(say_interval(row->ci_low_s, row->ci_high_s)).text : "");
    page_write_number(p, row->ok ? (double)row->samples : NAN, say_count);
    page_write_number(p, row->error, say_error);
    page_write_number(p, row->ok ? fmax(row->peak_device_bytes, row->peak_host_bytes) : NAN,
                      say_bytes);
    char *notes = xstrdup(footnote && strcmp(footnote, row->reason) == 0 ? "see *" : row->reason);
    if (row->prepare_s > 0)
        xappend(&notes, "%sprepare %s", notes[0] ? "; " : "", say_span(row->prepare_s).text);
    if (row->metrics[0]) xappend(&notes, "%s%s", notes[0] ? "; " : "", row->metrics);
    if (row->winner && results_pick(each) != row)
        xappend(&notes, "%snot safe to dispatch, so the tuning table has the next best",
                notes[0] ? "; " : "");
    if (each->rows->winner && !row->tied && row->score_s < each->rows->score_s &&
        result_is_sound(row))
        xappend(&notes, "%stimed in another race than the winner", notes[0] ? "; " : "");
    HTML(p->file, "notes", notes);
    free(notes);
}

typedef struct profile {
    page *page;
    const char *op;
    double span_s;
    int count, kernels;
} profile;

static void write_part(sqlite3_stmt *row, void *context) {
    enum { KIND, NAME, CALLS, GPU, HOST };
    profile *pr = context;
    char *kind = store_text(row, KIND), *name = store_text(row, NAME);
    const double gpu_s = store_real(row, GPU), host_s = store_real(row, HOST);
    if (!isnan(host_s) || pr->kernels++ < MOST_PARTS)
        HTML(pr->page->file, "part", kind, name, say_count(store_real(row, CALLS)).text,
             gpu_s > 0 ? say_span(gpu_s).text : "", say_share(fmin(gpu_s / pr->span_s, 1)).text,
             isnan(host_s) ? "" : say_span(host_s).text);
    FREE_EACH(kind, name);
}

static void write_profile(sqlite3_stmt *row, void *context) {
    enum { NAME, PHASE, SPAN, IDLE, LAUNCHES, COPIES, BYTES, SYNCS, DIAGNOSIS, OUTCOME };
    profile *pr = context;
    FILE *file = pr->page->file;
    char *name = store_text(row, NAME), *phase = store_text(row, PHASE),
         *diagnosis = store_text(row, DIAGNOSIS), *params = name;
    pr->span_s = store_real(row, SPAN);
    pr->kernels = 0;
    if (pr->count++ == 0) HTML(file, "profiles", NULL);
    HTML(file, "profile", NULL);
    const char *variant = strsep(&params, ":");
    page_write_variant(pr->page, pr->op, variant, params ? params : "");
    HTML(file, "profile-facts", phase, diagnosis, say_span(pr->span_s).text,
         say_share(store_real(row, IDLE) / pr->span_s).text,
         say_count(store_real(row, LAUNCHES)).text, say_count(store_real(row, COPIES)).text,
         say_bytes(store_real(row, BYTES)).text, say_count(store_real(row, SYNCS)).text);
    page_query(pr->page, "report_parts",
               VALUES(INT(sqlite3_column_int64(row, OUTCOME)), TEXT(phase)), write_part, pr);
    HTML(file, "end-profile", NULL);
    FREE_EACH(name, phase, diagnosis);
}

/* The options that make a sweep race what this case raced: its seed, and its candidates or variants
 * if those are not all `known` of them. */
static char *options_of(const case_results *each, int64_t known) {
    char *options = xstrdup(""), *names = NULL;
    strings variants = {0};
    for (const result *row = each->rows; row < each->rows + each->count; row++) {
        const bool is_first = strings_add_new(&variants, row->variant);
        if (each->count > MOST_CANDIDATES_NAMED && !is_first) continue;
        const char *name = each->count > MOST_CANDIDATES_NAMED ? row->variant : row->name;
        xappend(&names, strchr(name, ',') ? "%s\"%s\"" : "%s%s", names ? "," : "", name);
    }
    if (names && (int64_t)variants.count < known) {
        xappend(&options, " --variants");
        shell_append(&options, names);
    }
    if (each->count && each->rows->seed != DEFAULT_SEED)
        xappend(&options, " --seed %" PRId64, each->rows->seed);
    strings_clear(&variants);
    free(names);
    return options;
}

static void write_case(page *p, const op_section *c, const case_results *each, int64_t known) {
    char *options = options_of(each, known);
    const bool is_python = each->count && (each->rows->flags & FROM_PYTHON);
    HTML(p->file, is_python ? "python-case" : "case", c->id,
         say_as("%.0f", (double)(each - c->cases)).text, each->label, each->arguments, options);
    free(options);
    insight_write(p, each);
    const char *footnote = shared_warning(each);
    if (footnote) HTML(p->file, "footnote", footnote);
    HTML(p->file, each->count ? "candidates" : "no-candidates", NULL);
    for (size_t i = 0; i < each->count; i++) write_candidate(p, each, &each->rows[i], footnote);
    if (each->count) HTML(p->file, "end-table", NULL);
    break_even_write(p, each);
    page_query(p, "report_profiles", VALUES(INT(each->id)), write_profile,
               &(profile){.page = p, .op = each->op});
    HTML(p->file, "end-case", NULL);
}

void operation_write(page *p, const op_section *c) {
    int64_t known = 0;
    if (p->status == GT_OK)
        p->status = store_run(p->db, "report_variants",
                              VALUES(INT(c->device->id), TEXT(c->cases->op)), &known, p->error);
    HTML(p->file, "operation", c->id, c->cases->op, c->device->name);
    for (const case_results *each = c->cases; each < c->end; each++) write_case_row(p, c, each);
    HTML(p->file, "end-case-rows", NULL);
    for (const case_results *each = c->cases; each < c->end; each++) write_case(p, c, each, known);
    HTML(p->file, "data", NULL);
    chart_data_write(p, c);
    HTML(p->file, "end-operation", NULL);
}

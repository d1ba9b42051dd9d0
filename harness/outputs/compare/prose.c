/* A comparison for people: as text, and in Markdown. */
#include "harness/outputs/compare/comparison.h"

#include "harness/util/text_table.h"
#include "harness/util/units.h"

#include <math.h>
#include <stdlib.h>

/* Of the rows that are unclear, or missing. The JSON has them all. */
enum { MOST_LISTED = 10 };

/* The host's pace is shown where it decides more of the time than this. */
static const double HOST_BOUND = 0.1;

typedef struct page {
    FILE *file;
    bool is_markdown;
    const comparison *of;
} page;

static void write_line(const page *p, char *text) {
    if (p->is_markdown) {
        fputs("- ", p->file);
        markdown_text(p->file, text);
    } else {
        fputs(text, p->file);
    }
    fputc('\n', p->file);
    free(text);
}

static void write_section(const page *p, const char *title, text_table *table) {
    if (!text_table_is_empty(table)) {
        fprintf(p->file, p->is_markdown ? "\n## %s\n\n" : "\n%s:\n", title);
        if (p->is_markdown)
            text_table_write_markdown(p->file, table);
        else
            text_table_write_text(p->file, table, 2);
    }
    strings_clear(&table->cells);
}

static void write_summary(const page *p) {
    const comparison *c = p->of;
    if (p->is_markdown) fputs("# gputune comparison\n\n", p->file);
    write_line(p, xformat("Old: %s, on %s, %s", c->old.source, c->old.device, c->old.date));
    write_line(p, xformat("New: %s, on %s, %s", c->new.source, c->new.device, c->new.date));
    char *counts = xformat("%s, at a threshold of %g%%", c->winners_only ? "Winners" : "Candidates",
                           100 * (c->threshold - 1));
    for (int v = 0; v < VERDICTS; v++)
        xappend(&counts, "%s %zu %s", v ? "," : ":", c->counts[v], verdict_name(v));
    write_line(p, counts);
    if (!isnan(c->mean_ratio))
        write_line(p,
                   xformat("New times are %.3f of the old, in the geometric mean", c->mean_ratio));
}

static char *candidate_of(const pair *row) {
    if (strcmp(row->old->name, row->new->name) != 0)
        return xformat("%s, now %s", row->old->name, row->new->name);
    return xformat("%s%s", row->new->name,
                   strcmp(row->old->code, row->new->code) != 0 ? " (new code)" : "");
}

static void write_statuses(const page *p, const char *title, verdict wanted) {
    text_table table = {"lllll", {0}};
    TEXT_ROW(&table, "case", "candidate", "was", "is", "reason");
    for (const pair *row = p->of->pairs; row < p->of->pairs + p->of->pair_count; row++) {
        if (row->verdict != wanted) continue;
        char *name = candidate_of(row);
        TEXT_ROW(&table, row->new->label, name, outcome_name(row->old->status),
                 outcome_name(row->new->status), (wanted == BROKE ? row->new : row->old)->reason);
        free(name);
    }
    write_section(p, title, &table);
}

static char *time_of(const reading *r) {
    return r->status == OUTCOME_OK ? xstrdup(say_time(r->score.median).text)
                                   : xformat("over %s", say_time(r->limit_s).text);
}

static void write_times(const page *p, const char *title, verdict wanted, size_t most) {
    text_table table = {"llrrrrr", {0}};
    TEXT_ROW(&table, "case", "candidate", "old", "new", "ratio", "interval", "host");
    for (const pair *row = p->of->pairs; row < p->of->pairs + p->of->pair_count && most; row++) {
        if (row->verdict != wanted) continue;
        const ratio r = ratio_of(row->old, row->new);
        char *name = candidate_of(row), *old = time_of(row->old), *new = time_of(row->new),
             *value = xformat("%.3f", r.value),
             *interval = isinf(r.high) ? xformat("%.3f or more", r.low)
                                       : xformat("%.3f to %.3f", r.low, r.high);
        TEXT_ROW(&table, row->new->label, name, old, new, value, interval,
                 row->new->host_share > HOST_BOUND
                     ? say_ratio(row->new->host_pace_s / row->old->host_pace_s).text
                     : "");
        FREE_EACH(name, old, new, value, interval);
        most--;
    }
    write_section(p, title, &table);
}

static void write_missing(const page *p) {
    text_table table = {"lll", {0}};
    size_t most = MOST_LISTED;
    TEXT_ROW(&table, "case", "candidate", "reason");
    for (size_t i = 0; i < p->of->pair_count && most; i++) {
        const pair *row = &p->of->pairs[i];
        if (row->verdict != MISSING) continue;
        TEXT_ROW(&table, row->old->label, row->old->name,
                 row->new ? row->new->reason : "not swept, or stale");
        most--;
    }
    write_section(p,
                  p->of->counts[MISSING] > MOST_LISTED ? "The first of those not measured again"
                                                       : "Not measured again",
                  &table);
}

static void write_successions(const page *p) {
    text_table table = {"llrlrl", {0}};
    TEXT_ROW(&table, "case", "was", "at", "is", "at", "");
    for (size_t i = 0; i < p->of->winner_change_count; i++) {
        const winner_change *s = &p->of->winner_changes[i];
        TEXT_ROW(&table, s->new->label, s->old->name, say_time(s->old->score.median).text,
                 s->new->name, say_time(s->new->score.median).text,
                 s->is_tie ? "a close call" : "");
    }
    write_section(p, "Winners that changed", &table);
}

static void write_differences(const page *p) {
    text_table table = {"lll", {0}};
    TEXT_ROW(&table, "what", "old", "new");
    for (size_t i = 0; i < p->of->difference_count; i++) {
        const difference *d = &p->of->differences[i];
        TEXT_ROW(&table, d->name, d->old ? d->old : "not set", d->new ? d->new : "not set");
    }
    if (text_table_is_empty(&table)) fputs("\nThe environments are the same.\n", p->file);
    write_section(p, "The environment", &table);
}

static gt_status write_page(const page *p) {
    write_summary(p);
    write_differences(p);
    write_statuses(p, "No longer correct", BROKE);
    write_times(p, "Slower", SLOWER, SIZE_MAX);
    write_times(p, "Faster", FASTER, SIZE_MAX);
    write_statuses(p, "Now correct", MENDED);
    write_successions(p);
    write_missing(p);
    write_times(p,
                p->of->counts[UNCLEAR] > MOST_LISTED ? "The largest of those too noisy to call"
                                                     : "Too noisy to call",
                UNCLEAR, MOST_LISTED);
    return GT_OK;
}

gt_status comparison_write_text(FILE *file, const void *c, gt_error *error) {
    (void)error;
    return write_page(&(page){file, false, c});
}

gt_status comparison_write_markdown(FILE *file, const void *c, gt_error *error) {
    (void)error;
    return write_page(&(page){file, true, c});
}

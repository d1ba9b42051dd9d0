/* Winners side by side: those of the devices, and those of one device's sweeps. */
#include "reports/page.h"

#include "harness/util/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One column's winner of a case. `variant` is NULL if it has none. */
typedef struct entry {
    char *variant;
    double score_s;
} entry;

typedef struct line {
    const device_results *device;
    const case_results *of;
    size_t index;   /* among the device's cases of its operation */
    entry *entries; /* one for each column */
} line;

typedef struct winner_table {
    strings columns;
    line *lines;
    size_t count;
} winner_table;

static void free_entries(const winner_table *s, entry *entries) {
    for (size_t i = 0; i < s->columns.count; i++) free(entries[i].variant);
    free(entries);
}

/* Only a case that two columns have gets a line. Takes the entries. */
static void add_line(winner_table *s, const op_section *c, const case_results *of, entry *entries) {
    size_t present = 0;
    for (size_t i = 0; i < s->columns.count; i++) present += entries[i].variant != NULL;
    if (present > 1)
        *PUSH(s->lines, s->count) = (line){c->device, of, (size_t)(of - c->cases), entries};
    else
        free_entries(s, entries);
}

static const entry *first_of(const line *l) {
    const entry *first = l->entries;
    while (!first->variant) first++;
    return first;
}

static double gain_of(const line *l, size_t column) {
    const entry *first = first_of(l), *own = &l->entries[column];
    return own->variant && own != first ? first->score_s / own->score_s : NAN;
}

static bool has_one_winner(const winner_table *s, const line *l) {
    for (const entry *e = l->entries; e < l->entries + s->columns.count; e++)
        if (e->variant && strcmp(e->variant, first_of(l)->variant) != 0) return false;
    return true;
}

/* A geometric mean over an operation's lines. */
static double mean_gain(const winner_table *s, const char *op, size_t column) {
    double sum = 0, count = 0;
    for (const line *l = s->lines; l < s->lines + s->count; l++) {
        const double gain = strcmp(l->of->op, op) == 0 ? gain_of(l, column) : NAN;
        sum += gain > 0 ? log(gain) : 0;
        count += gain > 0;
    }
    return count ? exp(sum / count) : NAN;
}

static void write_summary_row(const page *p, const winner_table *s, const char *op) {
    double cases = 0, agreed = 0;
    for (const line *l = s->lines; l < s->lines + s->count; l++) {
        if (strcmp(l->of->op, op) != 0) continue;
        cases++;
        agreed += has_one_winner(s, l);
    }
    HTML(p->file, "versus-operation", op);
    page_write_number(p, cases, say_count);
    page_write_number(p, agreed, say_count);
    for (size_t i = 1; i < s->columns.count; i++)
        page_write_number(p, mean_gain(s, op, i), say_gain);
    HTML(p->file, "end-row", NULL);
}

static void write_line(const page *p, const winner_table *s, const line *l) {
    HTML(p->file, "versus-row", page_device_id(p, l->device).text, l->of->op,
         say_as("%.0f", (double)l->index).text, l->of->label);
    for (size_t i = 0; i < s->columns.count; i++) {
        const entry *e = &l->entries[i];
        HTML(p->file, "cell", NULL);
        if (e->variant) page_write_variant(p, l->of->op, e->variant, "");
        HTML(p->file, "end-cell", NULL);
        page_write_number(p, e->variant ? e->score_s : NAN, say_span);
        if (i) page_write_number(p, gain_of(l, i), say_gain);
    }
    HTML(p->file, "end-row", NULL);
}

/* Frees the sheet. */
static void write_sheet(const page *p, winner_table *s, const char *title, const char *of) {
    strings ops = {0};
    HTML(p->file, "versus-summary", title, of);
    for (size_t i = 1; i < s->columns.count; i++) HTML(p->file, "versus-mean", s->columns.items[i]);
    HTML(p->file, "end-head", NULL);
    for (size_t i = 0; i < s->count; i++)
        if (strings_add_new(&ops, s->lines[i].of->op)) write_summary_row(p, s, s->lines[i].of->op);
    HTML(p->file, "end-table", NULL);

    HTML(p->file, "versus-table", NULL);
    for (size_t i = 0; i < s->columns.count; i++) {
        HTML(p->file, "versus-column", s->columns.items[i]);
        if (i) HTML(p->file, "versus-gain", NULL);
    }
    HTML(p->file, "end-head", NULL);
    for (size_t i = 0; i < s->count; i++) {
        write_line(p, s, &s->lines[i]);
        free_entries(s, s->lines[i].entries);
    }
    HTML(p->file, "end-versus-table", NULL);
    strings_clear(&ops);
    strings_clear(&s->columns);
    free(s->lines);
}

static int by_key(const void *left, const void *right) {
    return strcmp(((const case_results *)left)->key, ((const case_results *)right)->key);
}

/* Shallow copies, in order of key. */
static device_results *index_by_key(const all_results *all) {
    device_results *sorted = xcalloc(all->count, sizeof *sorted);
    for (size_t d = 0; d < all->count; d++) {
        sorted[d].count = all->devices[d].count;
        sorted[d].cases = xcalloc(sorted[d].count, sizeof(case_results));
        for (size_t i = 0; i < sorted[d].count; i++) sorted[d].cases[i] = all->devices[d].cases[i];
        qsort(sorted[d].cases, sorted[d].count, sizeof(case_results), by_key);
    }
    return sorted;
}

/* Empty if a device before the `own` one has the case, and so has given its line. */
static entry *entries_of(const case_results *each, const device_results *sorted, size_t count,
                         size_t own) {
    entry *entries = xcalloc(count, sizeof *entries);
    for (size_t d = 0; d < count; d++) {
        const case_results *same =
            bsearch(each, sorted[d].cases, sorted[d].count, sizeof *each, by_key);
        if (same && d < own) break;
        if (same && results_winner(same))
            entries[d] = (entry){xstrdup(same->rows->variant), .score_s = same->rows->score_s};
    }
    return entries;
}

static void write_devices(page *p) {
    const all_results *all = &p->all;
    device_results *sorted = index_by_key(all);
    winner_table s = {0};
    for (size_t d = 0; d < all->count; d++) strings_add(&s.columns, all->devices[d].name);
    for (size_t d = 0; d < all->count; d++)
        for (op_section c = {.device = &all->devices[d]}; op_section_next(p, &c);)
            for (const case_results *each = c.cases; each < c.end; each++)
                add_line(&s, &c, each, entries_of(each, sorted, all->count, d));
    write_sheet(p, &s, "Devices", "");
    for (size_t d = 0; d < all->count; d++) free(sorted[d].cases);
    free(sorted);
}

static void take_entry(sqlite3_stmt *row, void *out) {
    *(entry *)out = (entry){store_text(row, 0), .score_s = store_real(row, 1)};
}

static named_values repeats_of(page *p, const device_results *device) {
    named_values runs = {0};
    if (p->status == GT_OK)
        p->status = results_values(p->db, "report_repeats", device->id, &runs, p->error);
    return runs;
}

static void write_runs(page *p, const device_results *device, const named_values *runs) {
    winner_table s = {0};
    for (size_t r = 0; r < runs->count; r++)
        *PUSH(s.columns.items, s.columns.count) =
            xformat("run %s, %.10s", runs->items[r].name, runs->items[r].text);
    for (op_section c = {.device = device}; op_section_next(p, &c);) {
        for (const case_results *each = c.cases; each < c.end; each++) {
            entry *entries = xcalloc(runs->count, sizeof *entries);
            for (size_t r = 0; r < runs->count; r++)
                page_query(p, "report_run_winner",
                           VALUES(INT(each->id), INT(runs->items[r].number)), take_entry,
                           &entries[r]);
            add_line(&s, &c, each, entries);
        }
    }
    write_sheet(p, &s, "Sweeps on ", device->name);
}

bool versus_is_possible(page *p) {
    named_values runs = p->all.count == 1 ? repeats_of(p, p->all.devices) : (named_values){0};
    const bool is_possible = p->all.count > 1 || runs.count > 1;
    named_values_clear(&runs);
    return is_possible;
}

void versus_write(page *p) {
    HTML(p->file, "versus", NULL);
    if (p->all.count > 1) write_devices(p);
    for (size_t d = 0; d < p->all.count; d++) {
        named_values runs = repeats_of(p, &p->all.devices[d]);
        if (runs.count > 1) write_runs(p, &p->all.devices[d], &runs);
        named_values_clear(&runs);
    }
    HTML(p->file, "end-section", NULL);
}

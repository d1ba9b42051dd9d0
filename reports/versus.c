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

/* Only a case that two columns have gets a row. Frees the entries' text. */
static void write_row(const page *p, const case_results *of, entry *entries, size_t count) {
    size_t present = 0;
    const entry *first = NULL;
    for (size_t i = 0; i < count; i++)
        if (entries[i].variant && present++ == 0) first = &entries[i];
    if (present > 1) HTML(p->file, "versus-row", of->label);
    for (const entry *e = entries; present > 1 && e < entries + count; e++) {
        HTML(p->file, "cell", NULL);
        if (e->variant) page_write_variant(p, of->op, e->variant, "");
        HTML(p->file, "end-cell", NULL);
        page_write_number(p, e->variant ? e->score_s : NAN, say_span);
        if (e > entries)
            page_write_number(p, e->variant && e != first ? first->score_s / e->score_s : NAN,
                              say_gain);
    }
    if (present > 1) HTML(p->file, "end-row", NULL);
    for (size_t i = 0; i < count; i++) free(entries[i].variant);
    memset(entries, 0, count * sizeof *entries);
}

static void write_heading(const page *p, const char *name, size_t column) {
    HTML(p->file, "versus-column", name);
    if (column) HTML(p->file, "versus-gain", NULL);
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

static void write_devices(page *p) {
    const all_results *all = &p->all;
    entry *entries = xcalloc(all->count, sizeof *entries);
    device_results *sorted = index_by_key(all);
    HTML(p->file, "versus-table", "Devices", "");
    for (size_t d = 0; d < all->count; d++) write_heading(p, all->devices[d].name, d);
    HTML(p->file, "end-head", NULL);
    for (size_t d = 0; d < all->count; d++) {
        for (size_t i = 0; i < all->devices[d].count; i++) {
            const case_results *each = &all->devices[d].cases[i];
            bool is_first = true;
            for (size_t other = 0; other < all->count && is_first; other++) {
                const case_results *same =
                    bsearch(each, sorted[other].cases, sorted[other].count, sizeof *each, by_key);
                is_first = !same || other >= d;
                if (is_first && same && results_winner(same))
                    entries[other] =
                        (entry){xstrdup(same->rows->variant), .score_s = same->rows->score_s};
            }
            write_row(p, each, entries, all->count);
        }
    }
    HTML(p->file, "end-versus-table", NULL);
    for (size_t d = 0; d < all->count; d++) free(sorted[d].cases);
    FREE_EACH(entries, sorted);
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
    entry *entries = xcalloc(runs->count, sizeof *entries);
    HTML(p->file, "versus-table", "Sweeps on ", device->name);
    for (size_t r = 0; r < runs->count; r++) {
        char *name = xformat("run %s, %.10s", runs->items[r].name, runs->items[r].text);
        write_heading(p, name, r);
        free(name);
    }
    HTML(p->file, "end-head", NULL);
    for (size_t i = 0; i < device->count; i++) {
        for (size_t r = 0; r < runs->count; r++)
            page_query(p, "report_run_winner",
                       VALUES(INT(device->cases[i].id), INT(runs->items[r].number)), take_entry,
                       &entries[r]);
        write_row(p, &device->cases[i], entries, runs->count);
    }
    HTML(p->file, "end-versus-table", NULL);
    free(entries);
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

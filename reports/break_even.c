/* After how many runs a longer prepare has paid for itself. A candidate's whole cost is a line in
 * the number of runs, so one race at any reuse says who wins at every other. */
#include "reports/page.h"

#include "harness/util/alloc.h"

#include <math.h>

/* A run must be this much shorter to count as a gain, and not as noise. */
static const double CLEARLY = 0.98;

static double prepare_of(const result *row) { return row->prepare_s > 0 ? row->prepare_s : 0; }

static bool counts(const result *row) { return result_is_sound(row) && row->run_s > 0; }

/* The fewest runs at which `row` costs no more than `other`; infinite if it never catches up. */
static double overtakes_at(const result *row, const result *other) {
    if (!counts(row) || !(row->run_s < CLEARLY * other->run_s)) return INFINITY;
    return fmax(1, ceil((prepare_of(row) - prepare_of(other)) / (other->run_s - row->run_s)));
}

static const result *best_for_one_run(const case_results *each) {
    const result *best = NULL;
    for (const result *row = each->rows; row < each->rows + each->count; row++)
        if (counts(row) && (!best || prepare_of(row) + row->run_s < prepare_of(best) + best->run_s))
            best = row;
    return best;
}

/* The first to overtake the leader, or NULL. */
static const result *successor_of(const case_results *each, const result *leader) {
    const result *next = NULL;
    double soonest = INFINITY;
    for (const result *row = each->rows; row < each->rows + each->count; row++) {
        const double at = overtakes_at(row, leader);
        if (at < soonest || (next && at == soonest && row->run_s < next->run_s))
            next = row, soonest = at;
    }
    return next;
}

static void write_row(const page *p, const case_results *each, const result *row,
                      const result *first, double wins_from) {
    HTML(p->file, "break-even-row", NULL);
    page_write_variant(p, each->op, row->variant, row->params);
    HTML(p->file, "end-cell", NULL);
    page_write_number(p, row->prepare_s > 0 ? row->prepare_s : NAN, say_span);
    page_write_number(p, row->run_s, say_span);
    page_write_number(p, row == first ? NAN : overtakes_at(row, first), say_count);
    page_write_number(p, wins_from, say_count);
    HTML(p->file, "end-row", NULL);
}

void break_even_write(const page *p, const case_results *each) {
    const result *first = best_for_one_run(each);
    if (!first || !successor_of(each, first)) return;
    HTML(p->file, "break-even", NULL);
    strings shown = {0};
    double from = 1;
    for (const result *leader = first, *next = NULL; leader; leader = next) {
        write_row(p, each, leader, first, from);
        strings_add_new(&shown, leader->variant);
        next = successor_of(each, leader);
        if (next) from = fmax(from, overtakes_at(next, leader));
    }
    /* Other variants that pay in the end, though they never lead. */
    for (const result *row = each->rows; row < each->rows + each->count; row++)
        if (isfinite(overtakes_at(row, first)) && strings_add_new(&shown, row->variant))
            write_row(p, each, row, first, NAN);
    strings_clear(&shown);
    HTML(p->file, "end-table", NULL);
}

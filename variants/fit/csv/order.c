/* Puts dated rows oldest first. */
#include "variants/fit/csv/dates.h"
#include "variants/fit/csv/sheet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static double time_between(const record *a, const record *b) {
    return a->date != b->date ? b->date - a->date : b->time - a->time;
}

static int by_time(const void *left, const void *right) {
    const double gap = time_between(right, left);
    return (gap > 0) - (gap < 0);
}

/* Returns how many rows it read. A column of times, or of months, orders the rows of one date. */
static size_t read_dates(sheet *s, date_reader *reader) {
    int times = 0;
    while (times < s->width && s->columns[times].role != TIME) times++;
    double least = 0, most = 0; /* of the steps from row to row */
    for (record *r = s->records; r < s->records + s->record_count; r++) {
        if (!date_read(reader, sheet_cell(s, r->row, s->key), &r->date) ||
            (times < s->width && !time_read(sheet_cell(s, r->row, times), &r->time)))
            return (size_t)(r - s->records);
        if (least == 0 || most == 0) s->turn = r->row;
        const double step = r == s->records ? 0 : time_between(r - 1, r);
        least = fmin(least, step), most = fmax(most, step);
    }
    s->direction = least == 0 ? 1 : most == 0 ? -1 : 0;
    reader->may_wrap |= fmin(-least, most) <= 3600; /* as when summer time ends */
    return s->record_count;
}

/* Of the ways that read every date, takes one in which the file is in order. Failing that, there
 * must be only one, and its dates must not wrap. Dates like 31/01/24 that were sorted as text are
 * in order with the year first, so that reading counts only if it is the only one. */
static gt_status choose_reading(sheet *s, gt_error *error) {
    const date_order given = s->settings.dates;
    date_reader reader = {0}, chosen = {0};
    size_t furthest = 0;
    int ways = 0, rising = 0, falling = 0;
    for (date_order order = YEAR_FIRST; order < NO_DATES; order++) {
        if (given ? order != given : order == AS_NUMBERS && ways > 0) continue;
        reader = (date_reader){.order = order};
        const size_t read = read_dates(s, &reader);
        if (read > furthest) furthest = read;
        if (read < s->record_count) continue;
        if (ways++ == 0 || s->direction) chosen = reader;
        rising += s->direction > 0;
        falling += s->direction < 0;
        if (!reader.needed_order) break;
    }
    if (ways == 0)
        return GT_FAIL(error, GT_INVALID,
                       "row %ld, column %s: '%.40s' is not a date, or its time is not a time. Mend "
                       "it, leave it out with footer=ROWS or header=LINE, or give dates=none to "
                       "take the rows in the file's order",
                       sheet_line(s, s->records[furthest].row), s->columns[s->key].name,
                       sheet_cell(s, s->records[furthest].row, s->key));
    const bool is_sure = !rising && !falling          ? ways == 1 && !chosen.may_wrap
                         : chosen.order == YEAR_FIRST ? ways == 1
                                                      : !rising || !falling;
    if (!given && !is_sure)
        return GT_FAIL(
            error, GT_INVALID,
            "row %ld, column %s: dates such as '%.40s' have no one sure order. Sort them with "
            "dates=ymd, dmy, mdy or number, or give dates=none to keep the file's order",
            sheet_line(s, s->turn), s->columns[s->key].name, sheet_cell(s, s->turn, s->key));
    if (chosen.order != reader.order) read_dates(s, &chosen);
    return GT_OK;
}

/* Where tables stand side by side, a series has the nearest dates on its left that are headed as
 * the first table's are. pandas heads them Date.1. */
static int dates_of(const sheet *s, int column) {
    const char *heading = sheet_heading(s, 0, s->key);
    const size_t length = strlen(heading);
    for (; column > s->key; column--) {
        const char *own = sheet_heading(s, 0, column);
        if (s->columns[column].role == DATE && strncmp(own, heading, length) == 0 &&
            (!own[length] || own[length] == '.'))
            return column;
    }
    return s->key;
}

static gt_status choose_dates(sheet *s, gt_error *error) {
    const int chosen = dates_of(s, s->used[0]);
    for (int i = 1; i < s->used_count; i++) {
        const int own = dates_of(s, s->used[i]);
        for (const record *r = s->records; own != chosen && r < s->records + s->record_count; r++)
            if (strcmp(sheet_cell(s, r->row, own), sheet_cell(s, r->row, chosen)) != 0)
                return GT_FAIL(
                    error, GT_INVALID,
                    "row %ld: %s and %s have dates of their own, which differ. Fit one at a "
                    "time with columns=, or give dates=none to keep the file's order",
                    sheet_line(s, r->row), s->columns[s->used[0]].name,
                    s->columns[s->used[i]].name);
    }
    s->key = chosen;
    return GT_OK;
}

gt_status sheet_order_rows(sheet *s, gt_error *error) {
    if (s->key < 0 || s->columns[s->key].role == INDEX || s->settings.dates == NO_DATES)
        return GT_OK;
    GT_TRY(choose_dates(s, error));
    GT_TRY(choose_reading(s, error));
    if (s->direction != 1) qsort(s->records, s->record_count, sizeof *s->records, by_time);
    for (const record *r = s->records + 1; r < s->records + s->record_count; r++)
        if (by_time(r - 1, r) == 0)
            return GT_FAIL(error, GT_INVALID,
                           "rows %ld and %ld have the same date, '%.40s'. In a long table, with a "
                           "row for each date and ticker, choose a ticker with where=COLUMN:VALUE. "
                           "Otherwise remove one, or give dates=none to keep the file's order",
                           sheet_line(s, r[-1].row), sheet_line(s, r->row),
                           sheet_cell(s, r->row, s->key));
    return GT_OK;
}

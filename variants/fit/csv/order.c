/* Puts the rows in order of time. A long table, which has a row for each date and ticker, is
 * divided into a group for each ticker. */
#include "variants/fit/csv/names.h"
#include "variants/fit/csv/numerals.h"
#include "variants/fit/csv/select.h"
#include "variants/fit/csv/times.h"

#include <stdlib.h>
#include <string.h>

static int by_row(const record *a, const record *b) {
    return (a->row > b->row) - (a->row < b->row);
}

static int by_time(const void *left, const void *right) {
    const record *a = left, *b = right;
    const int order = times_compare(a, b);
    return order ? order : a->group != b->group ? (a->group < b->group ? -1 : 1) : by_row(a, b);
}

static int by_group_name(const void *left, const void *right, void *context) {
    const sheet *s = context;
    const record *a = left, *b = right;
    const int order =
        strcmp(sheet_cell(s, a->row, s->by_column), sheet_cell(s, b->row, s->by_column));
    return order ? order : by_row(a, b);
}

/* The first record that has the time and the group of the one before it; NULL if there is none. */
static const record *first_repeat(const sheet *s) {
    for (const record *r = s->records + 1; r < s->records + s->record_count; r++)
        if (times_compare(r, r - 1) == 0 && r->group == r[-1].group) return r;
    return NULL;
}

static bool varies(const sheet *s, int column) {
    for (size_t row = s->first + 1; row < s->end; row++)
        if (strcmp(sheet_cell(s, row, column), sheet_cell(s, s->first, column)) != 0) return true;
    return false;
}

/* The column that is named for tickers, or else the text that tells two rows of one date apart. */
static gt_status find_by_column(sheet *s, gt_error *error) {
    const char *by = s->settings.by;
    s->by_column = -1;
    if (by) return strcmp(by, "none") == 0 ? GT_OK : column_named(s, by, &s->by_column, error);
    size_t repeats = 0;
    for (size_t i = 1; i < s->record_count; i++)
        repeats += times_compare(&s->records[i], &s->records[i - 1]) == 0;
    /* A few repeats are slips, and not the sign of a long table. */
    const record *repeat = 10 * repeats >= s->record_count ? first_repeat(s) : NULL;
    for (int c = s->width; c-- > 0;)
        if (repeat && s->columns[c].kind == TEXT_COLUMN &&
            strcmp(sheet_cell(s, repeat->row, c), sheet_cell(s, repeat[-1].row, c)) != 0)
            s->by_column = c;
    for (int c = s->width; c-- > 0;)
        if (c != s->date_column &&
            (s->columns[c].kind != NUMBER_COLUMN || is_digits(sheet_cell(s, s->first, c))) &&
            is_named(s->columns[c].name,
                     WORDS("ticker", "symbol", "permno", "series", "variable", "asset", "stock",
                           "name", "instrument", "security")) &&
            (s->columns[c].kind != NUMBER_COLUMN || repeat) && varies(s, c))
            s->by_column = c;
    return GT_OK;
}

/* With no dates, each group's rows are in the file's order. */
static void divide_into_groups(sheet *s) {
    s->columns[s->by_column].kind = TEXT_COLUMN;
    qsort_r(s->records, s->record_count, sizeof *s->records, by_group_name, s);
    s->group_count = 0;
    for (size_t i = 0, place = 0; i < s->record_count; i++, place++) {
        const char *name = sheet_cell(s, s->records[i].row, s->by_column);
        if (i == 0 || strcmp(name, s->groups[s->group_count - 1]) != 0)
            s->groups[s->group_count++] = name, place = 0;
        s->records[i].group = s->group_count - 1;
        if (s->date_column < 0) s->records[i].date = (double)place;
    }
    qsort(s->records, s->record_count, sizeof *s->records, by_time);
}

gt_status sheet_order_rows(sheet *s, gt_error *error) {
    s->record_count = s->end - s->first;
    s->records = calloc(s->record_count, sizeof *s->records);
    s->groups = calloc(s->record_count, sizeof *s->groups);
    if (!s->records || !s->groups) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    s->groups[s->group_count++] = "";
    for (size_t i = 0; i < s->record_count; i++)
        s->records[i] = (record){.row = s->first + i, .date = (double)i};
    GT_TRY(times_read(s, error));
    s->direction = times_direction(s);
    if (s->direction != 1) qsort(s->records, s->record_count, sizeof *s->records, by_time);
    GT_TRY(find_by_column(s, error));
    if (s->by_column >= 0) divide_into_groups(s);
    const record *repeat = first_repeat(s);
    if (!repeat) return GT_OK;
    return GT_FAIL(
        error, GT_INVALID,
        "rows %ld and %ld have the same date, '%.40s'. Remove one; or give by=COLUMN if a "
        "column names each row's series, or dates=none to take the rows in the file's order",
        sheet_line(s, repeat[-1].row), sheet_line(s, repeat->row),
        sheet_cell(s, repeat->row, s->date_column));
}

/* Finds the rows of data, between the header and any notes or totals. A row that might be data
 * counts as data, so that a bad one is refused and not dropped. */
#include "variants/fit/csv/columns.h"
#include "variants/fit/csv/header.h"
#include "variants/fit/csv/names.h"
#include "variants/fit/csv/numerals.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What a row has in the columns of numbers, and in the column of dates. */
typedef struct tally {
    int numbers, words, gaps;
    bool has_date;
} tally;

static tally tally_of(const sheet *s, size_t row) {
    tally found = {0};
    for (int c = 0; c < s->width; c++) {
        const column_kind kind = kind_of_cell(sheet_cell(s, row, c));
        if (s->columns[c].kind == NUMBER_COLUMN)
            ++*(kind == NUMBER_COLUMN  ? &found.numbers
                : kind == EMPTY_COLUMN ? &found.gaps
                                       : &found.words);
        if (c == s->date_column) found.has_date = kind == DATE_COLUMN;
    }
    return found;
}

static bool is_surely_data(const sheet *s, size_t row) {
    const tally t = tally_of(s, row);
    return t.numbers > 0 && (s->date_column >= 0 ? t.has_date : t.words == 0);
}

static bool might_be_data(const sheet *s, size_t row) {
    const tally t = tally_of(s, row);
    const cell_row *own = &s->cells.rows[row];
    if (t.numbers > 0 || t.has_date) return true;
    return s->date_column < 0 && t.words == 0 && own->fields >= s->width;
}

/* The cell that has a row's date, or else its first. */
static const char *label_of(const sheet *s, size_t row) {
    return sheet_cell(s, row, s->date_column < 0 ? 0 : s->date_column);
}

/* Whether text such as "about 0.5" lies between a heading and undated data. */
static bool is_mistyped_value(const sheet *s, size_t row) {
    const char *text = label_of(s, row), *digits = text + strcspn(text, DIGITS),
               *mark = digits + strspn(digits, DIGITS);
    return s->date_column < 0 && row > 0 && sheet_line(s, row - 1) + 1 == sheet_line(s, row) &&
           (*mark == '.' || *mark == ',') && is_digit(mark[1]);
}

/* The data starts at the top of the rows that might be data, unless that row is a header with
 * numbers for names. */
static size_t first_of_data(const sheet *s) {
    size_t first = 0;
    while (first < s->end && !is_surely_data(s, first)) first++;
    while (first > 0 && might_be_data(s, first - 1) && !is_named_for_dates(label_of(s, first - 1)))
        first--;
    if (first > 0 && is_mistyped_value(s, first - 1)) return first - 1;
    if (first == s->end || (first > 0 && s->cells.rows[first - 1].count > 1)) return first;
    const bool is_unlike_data = !is_surely_data(s, first) || (s->width > 1 && !*label_of(s, first));
    return first + (is_unlike_data && is_header_of_numbers(s, first));
}

/* Whether the row's numbers are the sums of those above. */
static bool sums_up(const sheet *s, size_t last, char decimal_mark) {
    int totals = 0;
    for (int c = 0; c < s->width; c++) {
        double total = 0, value = 0, sum = 0;
        if (s->columns[c].kind != NUMBER_COLUMN || is_missing(sheet_cell(s, last, c))) continue;
        if (!numeral_read(sheet_cell(s, last, c), decimal_mark, &total)) return false;
        for (size_t row = s->first; row < last; row++)
            if (numeral_read(sheet_cell(s, row, c), decimal_mark, &value)) sum += value;
        if (!(fabs(total - sum) < 1e-3 * fabs(total))) return false;
        totals++;
    }
    return totals > 0;
}

static bool holds_totals(const sheet *s, size_t row) {
    return sums_up(s, row, '.') || sums_up(s, row, ',');
}

/* Leaves out notes, and totals that have a word or a gap where other rows have a date or a number.
 * With no such sign, sums might be the last values by chance. */
static gt_status drop_footer(sheet *s, gt_error *error) {
    enum { FEW = 10 };
    for (; s->end > s->first; s->end--) {
        const size_t row = s->end - 1;
        const char *label = label_of(s, row);
        const bool has_digit = is_digit(label[*label == '-']), is_data = might_be_data(s, row);
        if ((!is_data && !has_digit) ||
            is_one_of(label, WORDS("total", "totals", "grand total", "sum", "average", "mean")))
            continue;
        if (tally_of(s, row).has_date || !holds_totals(s, row)) break;
        if (!has_digit) continue;
        if (row - s->first < FEW) break;
        return GT_FAIL(error, GT_INVALID,
                       "row %ld holds the sums of the rows above it: give footer=%zu if it is "
                       "their total, or footer=%zu if it is data",
                       sheet_line(s, row), s->cells.row_count - row, s->cells.row_count - s->end);
    }
    return GT_OK;
}

gt_status sheet_find_layout(sheet *s, gt_error *error) {
    const csv_settings *set = &s->settings;
    if (s->cells.row_count == 0) return GT_FAIL(error, GT_INVALID, "the file is empty");
    s->end =
        (size_t)set->footer < s->cells.row_count ? s->cells.row_count - (size_t)set->footer : 0;
    while (s->first < s->end && sheet_line(s, s->first) <= set->header) s->first++;
    int widest = 1;
    for (size_t row = 0; row < s->end; row++)
        if (s->cells.rows[row].fields > widest) widest = s->cells.rows[row].fields;
    s->columns = calloc((size_t)widest, sizeof *s->columns);
    if (!s->columns) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    s->width = cells_usual_width(&s->cells, s->first, s->end);
    columns_classify(s);
    if (!set->is_header_set) s->first = first_of_data(s);
    if (!set->is_footer_set) GT_TRY(drop_footer(s, error));
    if (s->first == s->end)
        return GT_FAIL(error, GT_INVALID,
                       "it has no column of numbers, or no rows of data; if its cells are not told "
                       "apart, give delimiter=");
    GT_TRY(header_read(s, error));
    if ((size_t)set->skip >= s->end - s->first)
        return GT_FAIL(error, GT_INVALID, "skip leaves none of its %zu rows", s->end - s->first);
    s->first += (size_t)set->skip;
    for (const cell_row *row = s->cells.rows + s->first; row < s->cells.rows + s->end; row++)
        if (row->count > s->width)
            return GT_FAIL(error, GT_INVALID, "row %ld has %d cells, and the others %d", row->line,
                           row->count, s->width);
    columns_classify(s);
    columns_find_labels(s);
    if (!set->is_footer_set && s->columns[0].kind == INDEX_COLUMN &&
        !is_numeral(sheet_cell(s, s->end - 1, 0)))
        return GT_FAIL(error, GT_INVALID,
                       "row %ld has no row number: give footer=%zu to leave it out, or footer=%zu "
                       "if it is data",
                       sheet_line(s, s->end - 1), s->cells.row_count - s->end + 1,
                       s->cells.row_count - s->end);
    return GT_OK;
}

/* Finds the delimiter: the first of the usual ones that divides most of the lines. */
#include "variants/fit/csv/numerals.h"
#include "variants/fit/csv/sheet.h"

#include <stdio.h>
#include <string.h>

/* A tab that only pads a cell does not divide its row. */
static bool is_divided(const cells *table, size_t row) {
    int filled = 0;
    for (int column = 0; column < table->rows[row].fields; column++)
        filled += table->delimiter != '\t' || *cell_at(table, row, column);
    return filled > 1;
}

/* Whether the row's two cells are one number when joined again, as 4184,25 is. */
static bool is_split_number(const cells *table, size_t row) {
    char whole[64];
    return table->rows[row].count == 2 && !table->rows[row].starts_with_quote &&
           snprintf(whole, sizeof whole, "%s%c%s", cell_at(table, row, 0), table->delimiter,
                    cell_at(table, row, 1)) < (int)sizeof whole &&
           is_numeral(whole);
}

static bool holds_for_most(const cells *table, bool (*test)(const cells *, size_t)) {
    const size_t after_titles = table->row_count / 4;
    size_t count = 0;
    for (size_t row = after_titles; row < table->row_count; row++) count += test(table, row);
    return 2 * count > table->row_count - after_titles;
}

/* Such lines are one column if a cell can only be half of a number, as -0 and 05 can; but on
 * the first line 000001 may be a ticker. Otherwise they are two, if a header has two names. */
static gt_status count_columns(const sheet *s, char *delimiter, gt_error *error) {
    const cells *table = &s->cells;
    size_t first = NO_ROW;
    for (size_t row = 0; row < table->row_count; row++) {
        if (sheet_line(s, row) <= s->settings.header || !is_split_number(table, row)) continue;
        if (first == NO_ROW) first = row;
        const char *left = cell_at(table, row, 0), *right = cell_at(table, row, 1);
        if (strcmp(left, "-0") == 0 ||
            (row > first && *right == '0' && strspn(right, DIGITS) > 1)) {
            *delimiter = NO_DELIMITER;
            return GT_OK;
        }
    }
    if (first == NO_ROW || (first > 0 && table->rows[first - 1].count == 2)) return GT_OK;
    return GT_FAIL(
        error, GT_INVALID,
        "row %ld: '%s%c%s' may be one number or two. Give header=%ld if it names two "
        "columns, delimiter=%s header=0 if it is two values, or delimiter=none if it is one",
        sheet_line(s, first), cell_at(table, first, 0), *delimiter, cell_at(table, first, 1),
        sheet_line(s, first), *delimiter == ',' ? "comma" : "space");
}

static gt_status find_delimiter(sheet *s, const char *path, char *out, gt_error *error) {
    enum { SAMPLED_LINES = 200 };
    /* Commas and spaces come last, since they also occur inside numbers and dates. */
    for (const char *delimiter = ";\t|, "; (*out = *delimiter); delimiter++) {
        GT_TRY(cells_read(path, *out, SAMPLED_LINES, &s->cells, error));
        if (!holds_for_most(&s->cells, is_divided)) continue;
        return holds_for_most(&s->cells, is_split_number) ? count_columns(s, out, error) : GT_OK;
    }
    *out = NO_DELIMITER;
    return GT_OK;
}

gt_status sheet_split(sheet *s, const char *path, gt_error *error) {
    char delimiter = s->settings.delimiter;
    if (!delimiter) GT_TRY(find_delimiter(s, path, &delimiter, error));
    GT_TRY(cells_read(path, delimiter, -1, &s->cells, error));
    return s->cells.row_count ? GT_OK : GT_FAIL(error, GT_INVALID, "the file is empty");
}

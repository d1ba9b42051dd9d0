#include "variants/fit/csv/header.h"

#include "variants/fit/csv/columns.h"
#include "variants/fit/csv/names.h"
#include "variants/fit/csv/numerals.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_HEADER_ROWS = 8 };

bool is_header_of_numbers(const sheet *s, size_t row) {
    for (int c = 0; c < s->width; c++) {
        const char *text = sheet_cell(s, row, c);
        const column_kind kind = kind_of_cell(text);
        if (kind == DATE_COLUMN && c == s->date_column) return false;
        if (s->columns[c].kind == NUMBER_COLUMN && kind != TEXT_COLUMN && kind != DATE_COLUMN &&
            !is_digits(text) && (*text || c > 0))
            return false;
    }
    return true;
}

/* Whether the column starts far from its later values, or with the 0 that pandas names it. */
static bool starts_out_of_line(const sheet *s, int column) {
    enum { ROWS = 1000, FEW = 10 };
    double first = 0, second = 0, largest_step = 0;
    if (!numeral_read_either(sheet_cell(s, s->first, column), &first)) return false;
    if (column == 0 && first == 0) return true;
    if (s->end - s->first <= FEW ||
        !numeral_read_either(sheet_cell(s, s->first + 1, column), &second))
        return false;
    double last = second, value = 0;
    for (size_t row = s->first + 2; row < s->end && row < s->first + ROWS; row++) {
        if (!numeral_read_either(sheet_cell(s, row, column), &value)) continue;
        largest_step = fmax(largest_step, fabs(value - last));
        last = value;
    }
    return fabs(first - second) > 4 * largest_step;
}

static gt_status check_first_row_is_data(const sheet *s, gt_error *error) {
    if (s->settings.is_header_set || s->settings.skip || !is_header_of_numbers(s, s->first))
        return GT_OK;
    for (int c = 0; c < s->width; c++)
        if (is_digits(sheet_cell(s, s->first, c)) && starts_out_of_line(s, c))
            return GT_FAIL(error, GT_INVALID,
                           "line %ld: '%s' may be a column's name or its first value: give "
                           "header=%ld for a name, or header=0 for a value",
                           sheet_line(s, s->first), sheet_cell(s, s->first, c),
                           sheet_line(s, s->first));
    return GT_OK;
}

/* Whether the row has a name of its own for each column of numbers. */
static bool tells_columns_apart(const sheet *s, size_t row) {
    for (int c = 0; c < s->width; c++) {
        if (s->columns[c].kind != NUMBER_COLUMN) continue;
        if (c > 0 && !*sheet_cell(s, row, c)) return false;
        for (int other = 0; other < c; other++)
            if (strcmp(sheet_cell(s, row, c), sheet_cell(s, row, other)) == 0) return false;
    }
    return true;
}

/* The lowest row that tells the columns apart, unless a higher one also names the dates. Where none
 * does, the lowest two together. One cell alone is a title. */
static void choose_rows(const sheet *s, size_t *lower, size_t *upper) {
    size_t best = NO_ROW;
    for (size_t row = s->first; row-- > 0 && row + MOST_HEADER_ROWS >= s->first;) {
        if (*lower != NO_ROW && sheet_line(s, row) + 1 < sheet_line(s, row + 1)) break;
        if (s->cells.rows[row].count < (s->cells.rows[s->first].count > 1 ? 2 : 1)) continue;
        if (*upper == NO_ROW) *(*lower == NO_ROW ? lower : upper) = row;
        const bool names_dates =
            s->date_column >= 0 && is_named_for_dates(sheet_cell(s, row, s->date_column));
        if (tells_columns_apart(s, row) && (best == NO_ROW || names_dates)) best = row;
        if (names_dates && best != NO_ROW) break;
    }
    if (best != NO_ROW) *lower = best, *upper = NO_ROW;
}

/* How far to the right of its name each column is. NumPy puts # before the names, and R leaves no
 * place for the names of the rows. A number that a comma splits also gives a cell too many, so with
 * commas the rows' names need quotes, or a number with a point after them. */
static int shift_of_names(const sheet *s, size_t header) {
    const cell_row *data = &s->cells.rows[s->first];
    const int extra = data->count - s->cells.rows[header].fields;
    const char *first_name = sheet_cell(s, header, 0);
    if (extra == -1) return -(strcmp(first_name, "#") == 0);
    return extra == 1 &&
           (s->cells.delimiter != ',' || data->starts_with_quote ||
            (strchr(sheet_cell(s, s->first, 1), '.') && !is_named_for_dates(first_name)));
}

static gt_status check_width(const sheet *s, const cell_row *header, int shift, gt_error *error) {
    int filled = s->width;
    while (filled > 0 && s->columns[filled - 1].kind == EMPTY_COLUMN) filled--;
    const int names = header->fields + shift;
    if (names >= filled && (names <= s->width || s->cells.delimiter != ' ')) return GT_OK;
    return GT_FAIL(error, GT_INVALID,
                   "line %ld has %d names, and the rows have %d cells: put quotes round any cell "
                   "with '%c' in it, or give the header's line as header=, with 0 for none",
                   header->line, header->fields, filled, s->cells.delimiter);
}

static void name_columns(sheet *s, size_t lower, size_t upper, int shift) {
    const char *above = "";
    for (int c = 0; c < s->width; c++) {
        sheet_column *own = &s->columns[c];
        const char *name = lower != NO_ROW && c >= shift ? sheet_cell(s, lower, c - shift) : "";
        /* Merged cells give their text to their first column alone. */
        if (upper != NO_ROW && *sheet_cell(s, upper, c)) above = sheet_cell(s, upper, c);
        const bool is_joined = *above && *name && own->kind == NUMBER_COLUMN;
        /* pandas names its index on a row of its own. */
        if (c == 0 && lower != NO_ROW && lower + 1 < s->first && own->kind != NUMBER_COLUMN &&
            s->cells.rows[s->first - 1].count == 1)
            name = sheet_cell(s, s->first - 1, 0);
        if (*name)
            snprintf(own->name, sizeof own->name, "%s%s%s", is_joined ? above : "",
                     is_joined ? ":" : "", name);
        else
            snprintf(own->name, sizeof own->name, "c%d", c + 1);
        for (int other = 0; other < c; other++)
            if (strcmp(own->name, s->columns[other].name) == 0)
                snprintf(own->name, sizeof own->name, "%.100s:c%d", s->columns[other].name, c + 1);
    }
}

gt_status header_read(sheet *s, gt_error *error) {
    size_t lower = NO_ROW, upper = NO_ROW;
    int shift = 0;
    if (!s->settings.is_header_set) choose_rows(s, &lower, &upper);
    if (s->settings.header) {
        if (s->first == 0 || sheet_line(s, s->first - 1) != s->settings.header)
            return GT_FAIL(error, GT_INVALID, "header=%ld: that line is blank",
                           (long)s->settings.header);
        lower = s->first - 1;
    }
    if (lower == NO_ROW) {
        GT_TRY(check_first_row_is_data(s, error));
    } else {
        const cell_row *header = &s->cells.rows[lower];
        shift = shift_of_names(s, lower);
        GT_TRY(check_width(s, header, shift, error));
        if (shift == 0 && header->count > s->width) s->width = header->count;
    }
    s->header = lower;
    name_columns(s, lower, upper, shift);
    return GT_OK;
}

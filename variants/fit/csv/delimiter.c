/* Finds the delimiter: the first of the usual ones that divides most of the lines. */
#include "variants/fit/csv/numerals.h"
#include "variants/fit/csv/sheet.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Leaves the first lines in s->cells. They may end inside quotes, which only the whole file can be
 * refused for. */
static gt_status split_sample(sheet *s, const char *text, char delimiter, gt_error *error) {
    enum { LINE_ENDS = 800 };
    const char *end = text;
    for (int i = 0; i < LINE_ENDS && *(end += strcspn(end, "\r\n")); i++) end++;
    const gt_status status =
        cells_split(strndup(text, (size_t)(end - text)), delimiter, &s->cells, error);
    return status == GT_INVALID ? GT_OK : status;
}

/* A tab that only pads a cell does not divide its row. */
static bool is_divided(const cells *table, size_t row) {
    int filled = 0;
    for (int column = 0; column < table->rows[row].fields; column++)
        filled += table->delimiter != '\t' || *cell_at(table, row, column);
    return filled > 1;
}

/* Whether the row's two cells would be one number with the delimiter between them, as 4184,25 is.
 */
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

/* Lines that are one number or two have as many as the header has names. Cells such as -0 and 05
 * are only ever halves of one. A lone name is only a title if no fraction of many starts with 0. */
static gt_status count_columns(const sheet *s, char *delimiter, gt_error *error) {
    enum { MANY = 100 };
    const cells *table = &s->cells;
    size_t first = 0;
    while (sheet_line(s, first) <= s->settings.header || !is_split_number(table, first))
        if (++first == table->row_count) return GT_OK;
    const int names = first > 0 ? table->rows[first - 1].fields : 0;
    bool is_one = s->settings.decimal_mark == *delimiter || (names == 1 && table->row_count < MANY);
    for (size_t row = first; row < table->row_count && !is_one; row++) {
        const char *left = cell_at(table, row, 0), *right = cell_at(table, row, 1);
        is_one = (is_split_number(table, row) || (!*right && names == 1 && is_numeral(left))) &&
                 (strcmp(left, "-0") == 0 || (*right == '0' && strspn(right, DIGITS) > 1) ||
                  (names == 1 && (!*right || *right == '0')));
    }
    if (is_one) *delimiter = NO_DELIMITER;
    if (is_one || names > 1) return GT_OK;
    return GT_FAIL(error, GT_INVALID,
                   "line %ld: '%s%c%s' may be one number or two, and no header says which. For two "
                   "columns give header=%ld if that line names them, or else delimiter=%s; for one "
                   "give delimiter=none, with decimal=comma if it has a decimal comma",
                   sheet_line(s, first), cell_at(table, first, 0), *delimiter,
                   cell_at(table, first, 1), sheet_line(s, first),
                   *delimiter == ',' ? "comma" : "space");
}

static gt_status find_delimiter(sheet *s, const char *text, char *out, gt_error *error) {
    /* Commas and spaces come last, since they also occur inside numbers and dates. */
    for (const char *delimiter = ";\t|, "; (*out = *delimiter); delimiter++) {
        GT_TRY(split_sample(s, text, *out, error));
        if (holds_for_most(&s->cells, is_divided))
            return holds_for_most(&s->cells, is_split_number) ? count_columns(s, out, error)
                                                              : GT_OK;
    }
    *out = NO_DELIMITER;
    return GT_OK;
}

gt_status sheet_split(sheet *s, const char *path, gt_error *error) {
    char *text = NULL, delimiter = s->settings.delimiter;
    gt_status status = cells_load(path, &text, error);
    if (status == GT_OK && !delimiter) status = find_delimiter(s, text, &delimiter, error);
    if (status == GT_OK) return cells_split(text, delimiter, &s->cells, error);
    free(text);
    return status;
}

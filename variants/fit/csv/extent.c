/* Finds the rows of data, and the header above them. */
#include "variants/fit/csv/numerals.h"
#include "variants/fit/csv/sheet.h"

#include <string.h>

/* It has a value, even one such as NA, and a label if the rows have labels. */
static bool is_data(const sheet *s, size_t row) {
    if (s->key >= 0 && !strpbrk(sheet_cell(s, row, s->key), DIGITS)) return false;
    for (int c = 0; c < s->cells.rows[row].count; c++) {
        const char *text = sheet_cell(s, row, c);
        const kind own = kind_of_cell(text);
        if (s->columns[c].cells == NUMBER && *text && (own == NUMBER || own == EMPTY)) return true;
    }
    return s->cells.rows[row].count == 0; /* a lone "" */
}

gt_status sheet_find_extent(sheet *s, gt_error *error) {
    size_t first = s->first, end = s->end;
    while (first < end && !is_data(s, first)) first++;
    while (first < end && !is_data(s, end - 1)) end--;
    if (first == end)
        return GT_FAIL(error, GT_INVALID,
                       "it has no column of numbers; give delimiter= if its cells are not told "
                       "apart, or check header= and footer=");
    while (first > s->first && sheet_has_key(s, first - 1)) first--;
    while (end < s->end && sheet_has_key(s, end)) end++;
    if (!s->settings.header) s->first = first;
    if (s->settings.is_footer_set) return GT_OK;
    for (size_t row = end; row < s->end; row++)
        if (sheet_row_has(s, row, s->key < 0 ? mentions_number : starts_like_number))
            return GT_FAIL(error, GT_INVALID,
                           "row %ld holds numbers, but lacks the date, row number or values of the "
                           "rows above. Mend it, or give footer=%zu if it is a total or a note",
                           sheet_line(s, row), s->end - end);
    s->end = end;
    return GT_OK;
}

static bool is_fraction(const char *text) { return is_numeral(text) && !is_digits(text); }

/* It is the line above the data; one cell alone is a title, unless there is only one column. The
 * table's top line must look like what it is taken for: values have a date, a fraction, or a number
 * under other names. */
gt_status sheet_find_header(sheet *s, gt_error *error) {
    const cell_row *rows = s->cells.rows;
    const int least = rows[(s->first + s->end) / 2].count > 1 ? 2 : 1;
    for (size_t row = s->first; s->header == NO_ROW && row-- > 0;)
        if (rows[row].count >= least) s->header = row;
    const size_t row = s->header == NO_ROW ? s->first : s->header;
    const bool is_second = row > 0 && row + 1 == s->first && rows[row - 1].count >= rows[row].count,
               has_values = (sheet_has_key(s, row) && s->columns[s->key].role >= SERIAL) ||
                            sheet_row_has(s, row, is_second ? mentions_number : is_fraction);
    if (has_values == (s->header == NO_ROW)) return GT_OK;
    return GT_FAIL(error, GT_INVALID,
                   "row %ld may hold names or values. Give header=%ld if it names the columns, or "
                   "else header=LINE for the line that does, or header=0 if none does",
                   rows[row].line, rows[row].line);
}

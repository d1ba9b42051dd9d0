#include "variants/fit/csv/table.h"

#include "variants/fit/csv/sheet.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Starts with all the columns, and all the rows between header= and footer=. */
static gt_status take_bounds(sheet *s, gt_error *error) {
    const size_t count = s->cells.row_count, footer = (size_t)s->settings.footer;
    for (size_t row = 0; row < count; row++) {
        if (s->cells.rows[row].fields > s->width) s->width = s->cells.rows[row].fields;
        if (sheet_line(s, row) == s->settings.header) s->header = row, s->first = row + 1;
    }
    if (s->settings.header && s->header == NO_ROW)
        return GT_FAIL(error, GT_INVALID, "header= gives a line that is blank, or past the end");
    s->end = footer < count - s->first ? count - footer : s->first;
    s->columns = calloc((size_t)s->width + 1, sizeof *s->columns);
    return s->columns ? GT_OK : GT_FAIL(error, GT_NO_MEMORY, "out of memory");
}

/* NumPy's savetxt starts its header with "# ", which is one cell too many where spaces divide them.
 */
static void drop_comment_mark(sheet *s) {
    if (s->header == NO_ROW || s->cells.delimiter != ' ') return;
    cell_row *header = &s->cells.rows[s->header];
    if (strcmp(cell_at(&s->cells, s->header, 0), "#") != 0 ||
        header->count != s->cells.rows[(s->first + s->end) / 2].count + 1)
        return;
    header->first++, header->count--, header->fields--;
}

/* The header sets the width, or else the middle row does. */
static gt_status check_width(sheet *s, gt_error *error) {
    const cell_row *rows = s->cells.rows, *middle = &rows[(s->first + s->end) / 2],
                   *model = s->header == NO_ROW ? middle : &rows[s->header];
    /* R quotes its row names, and leaves no place for them in the header. */
    s->shift = middle->starts_with_quote && middle->count == model->fields + 1;
    s->width = model->fields + s->shift;
    for (const cell_row *row = rows + s->first; row < rows + s->end; row++)
        if (row->count > s->width || (s->cells.delimiter == ' ' && row->count < s->width))
            return GT_FAIL(error, GT_INVALID,
                           "row %ld has %d cells, and row %ld has %d. Mend it, quote cells that "
                           "hold the delimiter, or give header=0 if no line names each column",
                           row->line, row->count, model->line, model->fields);
    return GT_OK;
}

/* Whether a line within a quoted cell starts as a row does, with a date or a number. */
static bool holds_row(const char *cell, char delimiter) {
    for (const char *line = cell; (line = strchr(line, '\n'));) {
        char first[64];
        const size_t length = strcspn(++line, (char[]){delimiter, '\n', '\0'});
        snprintf(first, sizeof first, "%.*s", (int)length, line);
        const kind found = kind_of_cell(first);
        if (line[length] == delimiter && (found == DATE || found == NUMBER)) return true;
    }
    return false;
}

/* Two stray quotes make one cell of all the rows between them. */
static gt_status check_quotes(const sheet *s, gt_error *error) {
    for (size_t row = s->first; row < s->end; row++)
        for (int c = 0; c < s->cells.rows[row].count; c++)
            if (holds_row(sheet_cell(s, row, c), s->cells.delimiter))
                return GT_FAIL(error, GT_INVALID,
                               "row %ld, column %s: a quote opens here, and the rows below fall "
                               "inside it. Remove it, or close it",
                               sheet_line(s, row), s->columns[c].name);
    return GT_OK;
}

/* Where rows have no labels, only its values tell a row of totals from the data. */
static gt_status check_no_totals(const sheet *s, const csv_table *table, gt_error *error) {
    enum { FEW = 10 };
    if (s->key >= 0 || s->settings.is_footer_set || table->rows < FEW) return GT_OK;
    for (int64_t c = 0; c < table->columns; c++) {
        const double *values = table->values + c * table->rows, last = values[table->rows - 1];
        double sum = 0;
        for (int64_t row = 0; row + 1 < table->rows; row++) sum += values[row];
        if (!(fabs(last - sum) < 1e-3 * fabs(last))) return GT_OK;
    }
    const size_t below = s->cells.row_count - s->end;
    return GT_FAIL(
        error, GT_INVALID,
        "row %ld holds the sums of the rows above. Give footer=%zu if it is their total, or "
        "footer=%zu if it is data",
        sheet_line(s, s->end - 1), below + 1, below);
}

static gt_status read_sheet(const char *path, sheet *s, csv_table *out, gt_error *error) {
    GT_TRY(sheet_split(s, path, error));
    GT_TRY(take_bounds(s, error));
    sheet_classify_columns(s);
    GT_TRY(sheet_find_extent(s, error));
    if (!s->settings.is_header_set) GT_TRY(sheet_find_header(s, error));
    drop_comment_mark(s);
    GT_TRY(check_width(s, error));
    sheet_name_columns(s);
    GT_TRY(check_quotes(s, error));
    sheet_classify_columns(s); /* again, with their names and without the titles */
    GT_TRY(sheet_select(s, error));
    GT_TRY(sheet_order_rows(s, error));
    GT_TRY(sheet_read_values(s, out, error));
    GT_TRY(check_no_totals(s, out, error));
    sheet_summarise(s, out);
    return GT_OK;
}

gt_status csv_table_read(const char *path, const csv_settings *settings, csv_table *out,
                         gt_error *error) {
    sheet s = {.settings = *settings, .header = NO_ROW, .direction = 1};
    const gt_status status = read_sheet(path, &s, out, error);
    cells_clear(&s.cells);
    free(s.columns);
    free(s.records);
    free(s.used);
    return status == GT_OK ? GT_OK : GT_CONTEXT(error, status, "%s", path);
}

void csv_table_clear(csv_table *table) {
    free(table->names);
    free(table->values);
    memset(table, 0, sizeof *table);
}

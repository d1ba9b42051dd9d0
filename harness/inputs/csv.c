#include <gputune/csv.h>

#include "harness/core/text.h"
#include "harness/inputs/column.h"
#include "harness/inputs/extent.h"
#include "harness/inputs/numerals.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct heading {
    const char *name;
    char position[16]; /* "c1" */
    column_facts facts;
} heading;

struct gt_csv {
    char *path;
    cells cells;
    extent data;
    heading *columns;
};

static void name_columns(gt_csv *t) {
    const cell_row *header = &t->cells.rows[t->data.header];
    const int width = t->data.width;
    /* R leaves the row names without a name, and does not even leave a place for one. */
    const int shift = width > 2 && header->fields == width - 1 && header->count == width - 1 &&
                      t->cells.rows[t->data.first].count == width;
    for (int c = 0; c < width; c++) {
        heading *own = &t->columns[c];
        const char *name =
            t->data.has_header && c >= shift ? cell_at(&t->cells, t->data.header, c - shift) : "";
        snprintf(own->position, sizeof own->position, "c%d", c + 1);
        own->name = *name ? name : own->position;
        own->facts = column_facts_of(&t->cells, c, t->data.first, t->data.end, name);
    }
}

static gt_status find_table(gt_csv *t, gt_error *error) {
    GT_TRY(cells_read(t->path, &t->cells, error));
    if (t->cells.row_count == 0)
        return GT_FAIL(error, GT_INVALID, "%s: the file is empty", t->path);
    t->data = extent_of(&t->cells);
    if (t->data.first >= t->data.end)
        return GT_FAIL(error, GT_INVALID,
                       "%s: it has no column of numbers; cells must have commas, semicolons or "
                       "tabs between them",
                       t->path);
    for (const cell_row *row = t->cells.rows + t->data.first; row < t->cells.rows + t->data.end;
         row++)
        if (row->count > t->data.width)
            return GT_FAIL(error, GT_INVALID, "%s:%ld: the row has %d cells, and the others %d",
                           t->path, row->line, row->count, t->data.width);
    t->columns = calloc((size_t)t->data.width, sizeof *t->columns);
    if (!t->columns) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    name_columns(t);
    return GT_OK;
}

gt_status gt_csv_open(const char *path, gt_csv **out, gt_error *error) {
    gt_csv *t = calloc(1, sizeof *t);
    if (t) t->path = strdup(path);
    const gt_status status =
        t && t->path ? find_table(t, error) : GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    if (status == GT_OK)
        *out = t;
    else
        gt_csv_close(t);
    return status;
}

void gt_csv_close(gt_csv *table) {
    if (!table) return;
    cells_clear(&table->cells);
    free(table->columns);
    free(table->path);
    free(table);
}

int64_t gt_csv_rows(const gt_csv *table) { return (int64_t)(table->data.end - table->data.first); }

int gt_csv_columns(const gt_csv *table) { return table->data.width; }

const char *gt_csv_name(const gt_csv *table, int column) { return table->columns[column].name; }

gt_column_kind gt_csv_kind(const gt_csv *table, int column) {
    return table->columns[column].facts.kind;
}

long gt_csv_line(const gt_csv *table, int64_t row) {
    return table->cells.rows[table->data.first + (size_t)row].line;
}

/* The first run of four digits, or the start of yyyymmdd; NULL if there is neither. */
static const char *year_in(const char *date) {
    for (const char *at = date; *(at += strcspn(at, "0123456789")); at += strspn(at, "0123456789"))
        if (strspn(at, "0123456789") == 4 || (at == date && strspn(at, "0123456789") == 8))
            return at;
    return NULL;
}

bool gt_csv_is_newest_first(const gt_csv *table) {
    if (table->data.key < 0) return false;
    const char *top = cell_at(&table->cells, table->data.first, table->data.key),
               *bottom = cell_at(&table->cells, table->data.end - 1, table->data.key),
               *later = year_in(top), *earlier = year_in(bottom);
    if (!later || !earlier) return false;
    return later == top ? strcmp(top, bottom) > 0 : strncmp(later, earlier, 4) > 0;
}

gt_status gt_csv_find(const gt_csv *table, const char *name, int *column, gt_error *error) {
    for (int pass = 0; pass < 3; pass++) {
        for (*column = 0; *column < table->data.width; ++*column) {
            const heading *own = &table->columns[*column];
            if ((pass == 0 ? strcmp(name, own->name)
                           : strcasecmp(name, pass == 1 ? own->name : own->position)) == 0)
                return GT_OK;
        }
    }
    gt_text_options options = {.given = name};
    for (int c = 0; c < table->data.width; c++) gt_text_offer(&options, table->columns[c].name);
    gt_text_unknown(&options, "column", error);
    return GT_CONTEXT(error, GT_INVALID, "%s", table->path);
}

gt_status gt_csv_number(const gt_csv *table, int64_t row, int column, double *out,
                        gt_error *error) {
    const char *text = cell_at(&table->cells, table->data.first + (size_t)row, column);
    if (numeral_read(text, table->columns[column].facts.decimal_mark, out)) return GT_OK;
    if (numeral_is_missing(text))
        gt_error_set(error, "the value is missing");
    else
        gt_error_set(error, "'%.40s' is not a finite number", text);
    return GT_CONTEXT(error, GT_INVALID, "%s: row %ld, column %s", table->path,
                      gt_csv_line(table, row), table->columns[column].name);
}

/* What is known of a CSV file while it is read, and the steps that find it out, in their order. */
#pragma once

#include "variants/fit/csv/cells.h"
#include "variants/fit/csv/table.h"

#define NO_ROW SIZE_MAX

/* Kinds of cell and of column. Those after NUMBER label the rows, and the later the better. A code
 * is text with a digit in it, which may be a date in an unknown format. A serial is a date given as
 * a plain number, such as a year. */
typedef enum kind { EMPTY, TEXT, NUMBER, INDEX, CODE, TIME, SERIAL, DATE, KINDS } kind;

typedef struct sheet_column {
    char name[CSV_NAME_SIZE];
    kind cells; /* what most of them are */
    kind role;  /* the same, but for numbers that label the rows */
    bool is_used;
    bool may_be_data; /* It is taken for labels only because it is in order. */
} sheet_column;

/* A row to fit, and its place in time. */
typedef struct record {
    size_t row;
    double date, time;
} record;

typedef struct sheet {
    csv_settings settings;
    cells cells;
    size_t first, end; /* the rows of data */
    size_t header;     /* the row with the columns' names, or NO_ROW */
    int shift;         /* 1 if the header has no cell for the first column */
    sheet_column *columns;
    int width;
    int key;   /* the column that best labels the rows, or -1 */
    int *used; /* the columns to fit */
    int used_count;
    record *records;
    size_t record_count;
    size_t closed_count, first_closed; /* the dates with no values, and the first one's row */
    int direction; /* of the file: 1 is oldest first, -1 newest first, and 0 neither */
    size_t turn;   /* the first row that is out of order, or else the last row */
} sheet;

gt_status sheet_split(sheet *s, const char *path, gt_error *error);
void sheet_classify_columns(sheet *s);
gt_status sheet_find_extent(sheet *s, gt_error *error);
gt_status sheet_find_header(sheet *s, gt_error *error);
void sheet_name_columns(sheet *s);
gt_status sheet_select(sheet *s, gt_error *error);
gt_status sheet_order_rows(sheet *s, gt_error *error);
gt_status sheet_read_values(const sheet *s, csv_table *out, gt_error *error);
void sheet_summarise(const sheet *s, csv_table *out);

kind kind_of_cell(const char *text);

static inline const char *sheet_cell(const sheet *s, size_t row, int column) {
    return cell_at(&s->cells, row, column);
}

/* The column's cell in the header, or so many rows `above` it; "" if there is none. */
static inline const char *sheet_heading(const sheet *s, size_t above, int column) {
    if (s->header == NO_ROW || column < s->shift) return "";
    return sheet_cell(s, s->header - above, column - s->shift);
}

static inline long sheet_line(const sheet *s, size_t row) { return s->cells.rows[row].line; }

static inline bool sheet_row_has(const sheet *s, size_t row, bool (*test)(const char *)) {
    for (int c = 0; c < s->cells.rows[row].count; c++)
        if (test(sheet_cell(s, row, c))) return true;
    return false;
}

/* Whether the row has a label like those of the other rows. */
static inline bool sheet_has_key(const sheet *s, size_t row) {
    return s->key >= 0 && kind_of_cell(sheet_cell(s, row, s->key)) == s->columns[s->key].cells;
}

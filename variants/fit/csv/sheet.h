/* What is known of a CSV file while it is read, and the steps that find it out, in their order. */
#ifndef VARIANTS_FIT_CSV_SHEET_H
#define VARIANTS_FIT_CSV_SHEET_H

#include "variants/fit/csv/cells.h"
#include "variants/fit/csv/table.h"

#define NO_ROW SIZE_MAX

typedef enum column_kind {
    EMPTY_COLUMN,
    TEXT_COLUMN,
    NUMBER_COLUMN,
    DATE_COLUMN, /* with times, and parts of dates such as years */
    INDEX_COLUMN
} column_kind;

typedef struct sheet_column {
    char name[128];
    column_kind kind;
} sheet_column;

/* A row of data, and its place in time. */
typedef struct record {
    size_t row;
    size_t group;      /* which of the series in a long table it belongs to */
    double date, time; /* only their order has a meaning */
} record;

typedef struct sheet_series {
    int column;
    size_t group;
} sheet_series;

typedef struct sheet {
    csv_settings settings;
    cells cells;

    size_t first, end; /* the rows of data */
    size_t header;     /* the row with the columns' names, or NO_ROW */
    int width;
    sheet_column *columns;
    int date_column;   /* or -1 */
    char decimal_mark; /* 0 if the file does not show it */

    record *records; /* by date, time and group */
    size_t record_count;
    int direction;       /* of the file: 1 is oldest first, -1 newest first, and 0 neither */
    int by_column;       /* it names each row's group; -1 if the table is not long */
    const char **groups; /* a wide table has one, named "" */
    size_t group_count;

    sheet_series *used;
    size_t used_count;
    size_t closed_count, first_closed; /* the dates with no values, and the first one's row */
} sheet;

/* Makes the cells. */
gt_status sheet_split(sheet *s, const char *path, gt_error *error);

/* Finds the rows of data, and the names and kinds of the columns. */
gt_status sheet_find_layout(sheet *s, gt_error *error);

/* Makes the records and the groups. */
gt_status sheet_order_rows(sheet *s, gt_error *error);

/* Chooses the series to use. */
gt_status sheet_select(sheet *s, gt_error *error);

/* Fills in the rows and values of a table that has its names. */
gt_status sheet_read_values(sheet *s, csv_table *out, gt_error *error);

/* Says which columns and lines were used, and which were left out. */
void sheet_summarise(const sheet *s, csv_table *out);

static inline const char *sheet_cell(const sheet *s, size_t row, int column) {
    return cell_at(&s->cells, row, column);
}

static inline long sheet_line(const sheet *s, size_t row) { return s->cells.rows[row].line; }

#endif

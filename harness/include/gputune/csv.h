/* Tables of numbers in CSV, as people save them: with commas, semicolons or tabs; decimal points or
 * commas; quotes, padding and blank rows; a title above the header, or no header; and columns of
 * dates or text beside the numbers. */
#ifndef GPUTUNE_CSV_H
#define GPUTUNE_CSV_H

#include <gputune/status.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gt_csv gt_csv;

typedef enum gt_column_kind {
    GT_COLUMN_NUMBERS = 0,
    GT_COLUMN_ORDER = 1, /* numbers that are a row index or dates */
    GT_COLUMN_TEXT = 2,  /* with dates that are not plain numbers */
    GT_COLUMN_EMPTY = 3
} gt_column_kind;

/* The file may be gzipped. Every message names it. */
gt_status gt_csv_open(const char *path, gt_csv **out, gt_error *error);
void gt_csv_close(gt_csv *table);

/* Rows of data, which leaves out the title, the header and blank rows. */
int64_t gt_csv_rows(const gt_csv *table);
int gt_csv_columns(const gt_csv *table);

/* A column that the header does not name is "c1", "c2" and so on. */
const char *gt_csv_name(const gt_csv *table, int column);
gt_column_kind gt_csv_kind(const gt_csv *table, int column);

/* By its name, or else its name in any case, or else as "c1", "c2" and so on. */
gt_status gt_csv_find(const gt_csv *table, const char *name, int *column, gt_error *error);

/* True if a column of dates shows that it is. Dates that do not start with the year show it only by
 * their years. */
bool gt_csv_is_newest_first(const gt_csv *table);

/* The row's place in the file, counting lines from 1. */
long gt_csv_line(const gt_csv *table, int64_t row);

/* Refuses a value that is missing or is no finite number, with its row and column. */
gt_status gt_csv_number(const gt_csv *table, int64_t row, int column, double *out, gt_error *error);

#ifdef __cplusplus
}
#endif
#endif

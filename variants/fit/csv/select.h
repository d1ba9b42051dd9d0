/* Columns and series by name. */
#ifndef VARIANTS_FIT_CSV_SELECT_H
#define VARIANTS_FIT_CSV_SELECT_H

#include "variants/fit/csv/sheet.h"

enum { SERIES_NAME_SIZE = 256 };

/* By its name, or else its name in any case, or else as c1, c2 and so on. */
gt_status column_named(const sheet *s, const char *name, int *column, gt_error *error);

/* In a long table it is the group's, after the column's if there are several, as in Close:AAA. */
void series_name(const sheet *s, sheet_series series, char out[SERIES_NAME_SIZE]);

#endif

/* What a cell holds, and what a column does. */
#ifndef VARIANTS_FIT_CSV_COLUMNS_H
#define VARIANTS_FIT_CSV_COLUMNS_H

#include "variants/fit/csv/sheet.h"

/* A missing value is EMPTY_COLUMN. Infinity and a spreadsheet's error stand where a number would,
 * and so are NUMBER_COLUMN. */
column_kind kind_of_cell(const char *text);

/* Gives each column the kind that most of its cells have, and finds the first of dates. */
void columns_classify(sheet *s);

/* Once the columns have names, finds those whose numbers are dates or a row index. */
void columns_find_labels(sheet *s);

#endif

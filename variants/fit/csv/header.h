/* The names of the columns. */
#ifndef VARIANTS_FIT_CSV_HEADER_H
#define VARIANTS_FIT_CSV_HEADER_H

#include "variants/fit/csv/sheet.h"

/* Whether the row has no date, and a word or a whole number such as a ticker for each column of
 * numbers. The first cell may be empty. */
bool is_header_of_numbers(const sheet *s, size_t row);

/* Names the columns from the rows above the data. Those with no name are c1, c2 and so on. */
gt_status header_read(sheet *s, gt_error *error);

#endif

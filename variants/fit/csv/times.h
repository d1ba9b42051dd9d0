/* The date and time of each row. */
#ifndef VARIANTS_FIT_CSV_TIMES_H
#define VARIANTS_FIT_CSV_TIMES_H

#include "variants/fit/csv/sheet.h"

/* Chooses the column of dates, and reads it and any column of times into the records, which are
 * still in the file's order. It leaves them be if there are no dates. */
gt_status times_read(sheet *s, gt_error *error);

/* 1 if no record is earlier than the one before it, -1 if none is later, and otherwise 0. */
int times_direction(const sheet *s);

/* By date, and then by time. */
int times_compare(const record *a, const record *b);

#endif

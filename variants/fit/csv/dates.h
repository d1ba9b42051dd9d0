/* Dates and times of day as text. */
#ifndef VARIANTS_FIT_CSV_DATES_H
#define VARIANTS_FIT_CSV_DATES_H

#include "variants/fit/csv/table.h"

typedef struct date {
    int year, month, day;
    double seconds;      /* from midnight, less any offset from UTC */
    bool has_short_year; /* of two digits */
    bool needs_order;    /* as 01/02/2024 does, and 2024-02-01 and 1 Feb 2024 do not */
    bool is_partial;     /* as 15:30 and Jan-24 are, which may come round again */
} date;

/* Reads a day, month or quarter, a time of day, or both. Names of months are English. A whole
 * number is yyyymmdd or yymmdd, with those parts in `order`. */
bool date_read(const char *text, date_order order, date *out);

/* In any order. */
bool is_date(const char *text);

/* Seconds from 1970. A short year is in the hundred years that begin with 1900 + `pivot`. */
double date_seconds(const date *when, int pivot);

/* From 1 to 12 for "Jan" or "January" and so on; 0 for anything else. */
int month_named(const char *text);

#endif

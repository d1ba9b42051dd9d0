/* Dates and times of day, as numbers that sort. */
#pragma once

#include "variants/fit/csv/table.h"

enum { DAY_SIZE = 64 };

/* Reads a column's dates in one order of year, month and day. Start with `{.order = order}`. */
typedef struct date_reader {
    date_order order;
    bool needed_order;  /* some date would read another way, or not at all, in another order */
    bool may_wrap;      /* a step back may be a new century, day or hour, and not disorder */
    char day[DAY_SIZE]; /* the last that was read, which times of day repeat */
    double midnight;    /* its start */
    unsigned format;    /* the last that read a date, which is tried first */
} date_reader;

/* Seconds since 1970, with any time of day; with AS_NUMBERS, what time_read gives. */
bool date_read(date_reader *reader, const char *text, double *out);
bool is_date(const char *text);

/* Whether the labels are all dates, and no way to read them puts them oldest first. */
bool dates_are_out_of_order(const char *const *labels, int64_t count);

/* Seconds since midnight, or else a plain number, such as 153000 or a month's. */
bool time_read(const char *text, double *out);

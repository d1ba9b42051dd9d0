/* Quantities as people read them. A result lives until the end of the statement that made it. */
#pragma once

typedef struct phrase {
    char text[48];
} phrase;

/* Each gives "-" for NaN. */
phrase say_time(double seconds);              /* "12.3 us" */
phrase say_interval(double low, double high); /* "12.1 to 12.5 us" */
phrase say_bytes(double bytes);               /* "1.50 GiB" */
phrase say_ratio(double ratio);               /* "2.41x" */
phrase say_as(const char *format, double value);
phrase say_share(double share); /* "93%" */
phrase say_count(double count); /* "5,000" */

/* "" for 1, and otherwise "s". */
const char *plural(double count);

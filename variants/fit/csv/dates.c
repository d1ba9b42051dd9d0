#include "variants/fit/csv/dates.h"

#include "variants/fit/csv/numerals.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <time.h>

/* Formats for strptime, in which a slash stands for any separator. strptime would take too few
 * digits for a date without separators, so those have a length. Quarters sort as months do. */
static const struct {
    const char *format;
    date_order order;
    size_t length;
} formats[] = {
    {"%Y/%m/%d", ANY_ORDER, 0},    {"%Y%m%d", ANY_ORDER, 8},   {"%d/%m/%Y", DAY_FIRST, 0},
    {"%m/%d/%Y", MONTH_FIRST, 0},  {"%d/%m/%y", DAY_FIRST, 0}, {"%m/%d/%y", MONTH_FIRST, 0},
    {"%y/%m/%d", YEAR_FIRST, 0},   {"%y%m%d", YEAR_FIRST, 6},  {"%d%m%Y", DAY_FIRST, 8},
    {"%m%d%Y", MONTH_FIRST, 8},    {"%d/%b/%Y", ANY_ORDER, 0}, {"%b/%d/%Y", ANY_ORDER, 0},
    {"%Y/%b/%d", ANY_ORDER, 0},    {"%d%b%Y", ANY_ORDER, 0},   {"%a/%d/%b/%Y", ANY_ORDER, 0},
    {"%a/%b/%d/%Y", ANY_ORDER, 0}, {"%d/%b/%y", DAY_FIRST, 0}, {"%b/%d/%y", MONTH_FIRST, 0},
    {"%Y/%m", ANY_ORDER, 0},       {"%m/%Y", ANY_ORDER, 0},    {"%b/%Y", ANY_ORDER, 0},
    {"%Y/%b", ANY_ORDER, 0},       {"%b/%y", YEAR_FIRST, 0},   {"%YM%m", ANY_ORDER, 0},
    {"%YQ%m", ANY_ORDER, 0},       {"%Y/Q%m", ANY_ORDER, 0},   {"Q%m/%Y", ANY_ORDER, 0},
};
enum { FORMATS = sizeof formats / sizeof *formats };

/* A time such as 15:30, 3:30:05 PM, 15:30:05.25Z or 15:30:05-04:00. */
static bool read_clock(const char *text, double *out) {
    struct tm clock = {0};
    const char *at = strptime(text, "%H:%M", &clock);
    if (at && *at == ':') at = strptime(at, ":%S", &clock);
    if (!at) return false;
    double fraction = 0, unit = 1;
    if (*at == '.' || *at == ',')
        while (isdigit((unsigned char)*++at)) fraction += (*at - '0') * (unit /= 10);
    at += strspn(at, " \u202F");
    const bool is_pm = strncasecmp(at, "pm", 2) == 0;
    if (is_pm || strncasecmp(at, "am", 2) == 0) clock.tm_hour = clock.tm_hour % 12 + 12 * is_pm;
    while (isalpha((unsigned char)*at) || *at == ' ') at++;
    if (*at) at = strptime(at, "%z", &clock);
    *out = 3600.0 * clock.tm_hour + 60 * clock.tm_min + clock.tm_sec - (double)clock.tm_gmtoff +
           fraction;
    return at && !*at;
}

bool time_read(const char *text, double *out) {
    return read_clock(text, out) || numeral_read_either(text, out);
}

/* Copies the text up to `end`, with one slash for each run of separators. */
static void copy_with_slashes(const char *text, const char *end, char *out) {
    size_t length = 0;
    while (end > text && strchr(" -/.,T", end[-1])) end--;
    for (; text < end; text++) {
        if (isalnum((unsigned char)*text))
            out[length++] = *text;
        else if (length == 0 || out[length - 1] != '/')
            out[length++] = '/';
    }
    out[length] = '\0';
}

/* A year of two digits is from 1950 to 2049. */
static bool read_day(const char *text, const char *format, double *out) {
    struct tm day = {.tm_mday = 1};
    const char *rest = strptime(text, format, &day);
    if (!rest || *rest || day.tm_year + 1900 < 1200 || day.tm_year + 1900 > 2500) return false;
    if (strchr(format, 'y') && day.tm_year + 1900 >= 2050) day.tm_year -= 100;
    const int month = day.tm_mon;
    *out = (double)timegm(&day);
    return day.tm_mon == month; /* timegm moves the 30th of February into March */
}

static bool find_format(date_reader *reader, const char *day) {
    for (unsigned tried = 0; tried < FORMATS; tried++) {
        const unsigned i = (reader->format + tried) % FORMATS;
        if (reader->order && formats[i].order && formats[i].order != reader->order) continue;
        if (formats[i].length && formats[i].length != strlen(day)) continue;
        if (!read_day(day, formats[i].format, &reader->midnight)) continue;
        if (formats[i].order) reader->needed_order = true;
        if (strchr(formats[i].format, 'y')) reader->may_wrap = true;
        reader->format = i;
        return true;
    }
    return false;
}

bool date_read(date_reader *reader, const char *text, double *out) {
    if (reader->order == AS_NUMBERS) {
        reader->may_wrap = true;
        return time_read(text, out);
    }
    char day[DAY_SIZE] = "";
    double seconds = 0;
    const char *clock = strchrnul(text, ':');
    while (*clock && clock > text && isdigit((unsigned char)clock[-1])) clock--;
    if (clock - text >= DAY_SIZE || (*clock && !read_clock(clock, &seconds))) return false;
    copy_with_slashes(text, clock, day);
    if (!*day || (strcmp(day, reader->day) != 0 && !find_format(reader, day))) return false;
    memcpy(reader->day, day, sizeof day);
    *out = reader->midnight + seconds;
    return true;
}

bool is_date(const char *text) { return date_read(&(date_reader){0}, text, &(double){0}); }

bool dates_are_out_of_order(const char *const *labels, int64_t count) {
    bool are_dates = false;
    for (date_order order = YEAR_FIRST; order < AS_NUMBERS; order++) {
        date_reader reader = {.order = order};
        double before = -INFINITY, date = 0;
        bool is_sorted = true;
        int64_t read = 0;
        for (; read < count && date_read(&reader, labels[read], &date); read++) {
            is_sorted = is_sorted && date >= before;
            before = date;
        }
        if (read < count) continue;
        /* Dates like 31/01/24 that were sorted as text are in order with the year first, so that
         * reading counts only if it is the only one. */
        if (is_sorted && order != YEAR_FIRST) return false;
        are_dates = are_dates || !is_sorted;
    }
    return are_dates;
}

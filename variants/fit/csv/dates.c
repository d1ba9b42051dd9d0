#include "variants/fit/csv/dates.h"

#include "variants/fit/csv/numerals.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* The pieces of a date, before it is known which number is which. */
typedef struct pieces {
    int numbers[3], digits[3], count;
    int month; /* if it is named */
    bool starts_with_month, is_quarter, has_clock;
    double seconds;
} pieces;

/* The place, from 1, of the name that the word is or shortens; 0 if there is none. */
static int place_among(const char *word, size_t length, const char *const *names) {
    for (int i = 0; length >= 3 && names[i]; i++)
        if (strncasecmp(word, names[i], length) == 0) return i + 1;
    return 0;
}

static int month_of(const char *word, size_t length) {
    return place_among(word, length,
                       WORDS("january", "february", "march", "april", "may", "june", "july",
                             "august", "september", "october", "november", "december"));
}

int month_named(const char *text) { return month_of(text, strlen(text)); }

static int take_number(const char **at, int most_digits) {
    int value = 0;
    for (; most_digits > 0 && is_digit(**at); most_digits--) value = 10 * value + (*(*at)++ - '0');
    return value;
}

/* Hours, minutes and seconds, with or without colons. */
static double take_duration(const char **at) {
    double seconds = 3600.0 * take_number(at, 2);
    for (int unit = 60; unit > 0 && is_digit((*at)[**at == ':']); unit /= 60) {
        *at += **at == ':';
        seconds += unit * take_number(at, 2);
    }
    if ((**at != '.' && **at != ',') || !is_digit((*at)[1])) return seconds;
    ++*at;
    for (double unit = 1; is_digit(**at);) seconds += (unit /= 10) * take_number(at, 1);
    return seconds;
}

/* A time of day, with any AM or PM, name of a zone, and offset from UTC. */
static void take_clock(const char **at, pieces *p) {
    const double noon = 12 * 3600;
    p->has_clock = true;
    p->seconds = take_duration(at);
    *at += strspn(*at, " \u202F");
    const bool is_pm = strncasecmp(*at, "pm", 2) == 0;
    if (is_pm || strncasecmp(*at, "am", 2) == 0) {
        p->seconds += noon * (is_pm - (p->seconds >= noon));
        *at += 2 + strspn(*at + 2, " ");
    }
    if (!month_of(*at, strspn(*at, LETTERS))) *at += strspn(*at, LETTERS);
    if (**at != '+' && **at != '-') return;
    const int sign = *(*at)++ == '-' ? -1 : 1;
    p->seconds -= sign * take_duration(at);
}

static bool take_word(const char **at, pieces *p) {
    const size_t length = strspn(*at, LETTERS);
    const char *word = *at;
    *at += length;
    if (!p->month && (p->month = month_of(word, length))) {
        p->starts_with_month = p->count == 0;
        return true;
    }
    if (length == 1 && (*word == 'Q' || *word == 'q')) return p->is_quarter = true;
    /* The marks in 2024-01-02T15:30, 2024M01 and 2nd, and the days of the week, say nothing. */
    const char suffix[] = {word[0], word[length - 1], '\0'};
    return (p->count > 0 && length <= 2 &&
            is_one_of(suffix, WORDS("tt", "mm", "st", "nd", "rd", "th"))) ||
           place_among(
               word, length,
               WORDS("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"));
}

static bool take_apart(const char *at, pieces *p) {
    while (*at) {
        const int digits = (int)strspn(at, DIGITS);
        const bool follows_compact_date = p->count == 1 && p->digits[0] == 8;
        if (digits && !p->has_clock && (at[digits] == ':' || follows_compact_date)) {
            take_clock(&at, p);
        } else if (digits) {
            if (p->count == 3 || digits > 8) return false;
            p->digits[p->count] = digits;
            p->numbers[p->count++] = take_number(&at, digits);
        } else if (strchr(LETTERS, *at)) {
            if (!take_word(&at, p)) return false;
        } else if (strchr(" -/.,'_", *at) || (unsigned char)*at > 0x7F) {
            at++;
        } else {
            return false;
        }
    }
    return true;
}

/* Divides a whole number in three. Leading zeros may have been lost. */
static void divide_compact(date_order order, pieces *p) {
    const int whole = p->numbers[0], year_digits = p->digits[0] > 6 ? 4 : 2,
              last = order == YEAR_FIRST || year_digits == 2 ? 100 : 10000;
    p->numbers[0] = whole / last / 100, p->numbers[1] = whole / last % 100;
    p->numbers[2] = whole % last;
    p->digits[0] = p->digits[1] = p->digits[2] = 2;
    p->digits[order == YEAR_FIRST ? 0 : 2] = year_digits;
    p->count = 3;
}

/* The year is first or last. Of the numbers that are left, the month comes before the day, but for
 * the day-first order. */
static bool assemble(const pieces *p, date_order order, date *out) {
    const int last = p->count - 1, parts = p->count + (p->month > 0);
    if (parts < 2 || parts > 3) return false;
    const bool has_long_year = p->digits[0] == 4 || p->digits[last] == 4;
    const bool is_year_first =
        has_long_year ? p->digits[0] == 4 : order == YEAR_FIRST && !p->starts_with_month;
    const int *rest = p->numbers + is_year_first, year = is_year_first ? 0 : last;
    out->year = p->numbers[year];
    out->has_short_year = p->digits[year] <= 2;
    if (parts == 2) {
        out->month = p->month ? p->month : p->is_quarter ? 3 * rest[0] - 2 : rest[0];
        out->is_partial = !has_long_year;
        return has_long_year || (p->starts_with_month && p->digits[0] == 2);
    }
    const bool is_day_first = !is_year_first && order == DAY_FIRST;
    out->month = p->month ? p->month : rest[is_day_first];
    out->day = p->month ? rest[0] : rest[!is_day_first];
    const bool is_plain = p->month ? has_long_year || p->starts_with_month : p->digits[0] == 4;
    out->needs_order = out->needs_order || !is_plain;
    return (has_long_year || out->has_short_year) && !p->is_quarter &&
           (is_plain || is_year_first == (order == YEAR_FIRST));
}

bool date_read(const char *text, date_order order, date *out) {
    static const int days[] = {31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    pieces p = {0};
    if (!take_apart(text, &p)) return false;
    *out = (date){.year = 1970, .month = 1, .day = 1, .seconds = p.seconds};
    if (p.count == 0) return out->is_partial = p.has_clock && !p.month;
    out->needs_order = p.count == 1 && !p.month;
    if (out->needs_order) {
        if (!is_digit(*text)) return false;
        divide_compact(order, &p);
    }
    return assemble(&p, order, out) && out->month >= 1 && out->month <= 12 && out->day >= 1 &&
           out->day <= days[out->month - 1] &&
           (out->has_short_year || (out->year >= 1200 && out->year < 2500));
}

bool is_date(const char *text) {
    date when;
    return date_read(text, YEAR_FIRST, &when) || date_read(text, DAY_FIRST, &when) ||
           date_read(text, MONTH_FIRST, &when);
}

double date_seconds(const date *when, int pivot) {
    const int century = !when->has_short_year ? 0 : when->year < pivot ? 2000 : 1900;
    struct tm day = {
        .tm_year = century + when->year - 1900, .tm_mon = when->month - 1, .tm_mday = when->day};
    return (double)timegm(&day) + when->seconds;
}

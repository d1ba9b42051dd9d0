#include "harness/inputs/numerals.h"

#include "harness/core/text.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static const char DIGITS[] = "0123456789";

/* The length of the one of `marks` that `text` starts with, or 0. */
static size_t starts_with(const char *text, const char *const *marks) {
    for (; *marks; marks++)
        if (strncmp(text, *marks, strlen(*marks)) == 0) return strlen(*marks);
    return 0;
}

bool numeral_read(const char *text, char decimal_mark, double *out) {
    if (decimal_mark == '.' && gt_text_plain_number(text, out)) return true;
    static const char *const minuses[] = {"-", "(", "\u2212", NULL}, *const currencies[] = {
                                                                         "$", "\u20AC", "\u00A3",
                                                                         "\u00A5", NULL};
    const char *const groupings[] = {
        decimal_mark == '.' ? "," : ".", " ", "'", "\u00A0", "\u202F", "\u2019", NULL};
    const bool is_bracketed = *text == '(';
    char plain[128];
    size_t used = 0;
    if (strlen(text) >= sizeof plain) return false;
    const size_t minus = starts_with(text, minuses);
    if (minus) plain[used++] = '-';
    text += minus ? minus : *text == '+';
    text += starts_with(text, currencies);

    const size_t leading = strspn(text, DIGITS);
    if (leading == 0 && *text != decimal_mark) return false;
    const bool may_group = leading >= 1 && leading <= 3 && *text != '0';
    memcpy(plain + used, text, leading);
    used += leading, text += leading;
    for (size_t mark = 0;
         may_group && (mark = starts_with(text, groupings)) && strspn(text + mark, DIGITS) == 3;
         used += 3, text += mark + 3)
        memcpy(plain + used, text + mark, 3);
    for (; *text && (*text == decimal_mark || strchr("0123456789eE+-", *text)); text++)
        plain[used++] = (char)(*text == decimal_mark ? '.' : *text);
    plain[used] = '\0';
    text += strspn(text, " ");
    text += *text == '%' ? 1 : starts_with(text, currencies);
    return strcmp(text, is_bracketed ? ")" : "") == 0 && gt_text_number(plain, out) &&
           isfinite(*out);
}

bool numeral_is_missing(const char *text) {
    static const char *const words[] = {"",     "na",   "n/a", "n.a.", "#n/a", "nan",
                                        "null", "none", "nd",  "-",    ".",    "?"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (strcasecmp(text, words[i]) == 0) return true;
    return false;
}

bool numeral_is_date(double value) {
    const double day = fmod(value, 100), month = fmod(floor(value / 100), 100),
                 year = floor(value / 1e4);
    return day >= 1 && day <= 31 && month >= 1 && month <= 12 &&
           (year < 100 || (year > 1500 && year < 2500));
}

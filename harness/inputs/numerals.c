#include "harness/inputs/numerals.h"

#include "harness/core/text.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static const char DIGITS[] = "0123456789";

bool numeral_read(const char *text, char decimal_mark, double *out) {
    const char grouping = decimal_mark == '.' ? ',' : '.';
    char plain[128];
    size_t used = 0;
    if (strlen(text) >= sizeof plain) return false;
    const bool has_long_minus = strncmp(text, "\xE2\x88\x92", 3) == 0;
    if (has_long_minus || *text == '-') plain[used++] = '-';
    text += has_long_minus ? 3 : *text == '-' || *text == '+';

    const size_t leading = strspn(text, DIGITS);
    if (leading >= 1 && leading <= 3 && *text != '0') {
        memcpy(plain + used, text, leading);
        for (used += leading, text += leading; *text == grouping && strspn(text + 1, DIGITS) == 3;
             used += 3, text += 4)
            memcpy(plain + used, text + 1, 3);
    } else if (leading == 0 && *text != decimal_mark) {
        return false;
    }
    for (; *text && strcmp(text, "%") != 0 && strcmp(text, " %") != 0; text++) {
        if (*text != decimal_mark && !strchr("0123456789eE+-", *text)) return false;
        plain[used++] = (char)(*text == decimal_mark ? '.' : *text);
    }
    plain[used] = '\0';
    return gt_text_number(plain, out) && isfinite(*out);
}

bool numeral_is_missing(const char *text) {
    static const char *const words[] = {"",     "na", "n/a", "#n/a", "nan", "null",
                                        "none", "nd", "-",   ".",    "?"};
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

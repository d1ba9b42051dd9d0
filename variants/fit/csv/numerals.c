#include "variants/fit/csv/numerals.h"

#include <gputune/text.h>

#include <math.h>
#include <string.h>
#include <strings.h>

/* The length of the one of `marks` that `text` starts with, or 0. */
static size_t starts_with(const char *text, const char *const *marks) {
    for (; *marks; marks++)
        if (*text == **marks && strncmp(text, *marks, strlen(*marks)) == 0) return strlen(*marks);
    return 0;
}

bool numeral_read(const char *text, char decimal_mark, double *out) {
    if (decimal_mark == '.' && !text[strspn(text, "0123456789+-.eE")])
        return gt_text_number(text, out) && isfinite(*out);
    static const char *const currencies[] = {"$", "\u20AC", "\u00A3", "\u00A5", "\u20B9", NULL};
    const char *const *separators =
        WORDS(decimal_mark == '.' ? "," : ".", " ", "'", "\u00A0", "\u202F", "\u2019");
    char plain[128];
    size_t used = 0;
    if (strlen(text) >= sizeof plain) return false;
    text += starts_with(text, currencies);
    text += strspn(text, " ");
    const bool is_bracketed = *text == '(';
    const size_t minus = starts_with(text, WORDS("-", "(", "\u2212"));
    if (minus) plain[used++] = '-';
    text += minus ? minus : *text == '+';
    text += starts_with(text, currencies);

    const size_t leading = strspn(text, DIGITS);
    if (leading == 0 && *text != decimal_mark) return false;
    const bool may_group = leading >= 1 && leading <= 3 && *text != '0' && !strpbrk(text, "eE");
    memcpy(plain + used, text, leading);
    used += leading, text += leading;
    for (size_t mark = 0;
         may_group && (mark = starts_with(text, separators)) && strspn(text + mark, DIGITS) == 3;
         used += 3, text += mark + 3)
        memcpy(plain + used, text + mark, 3);
    for (; *text && (*text == decimal_mark || strchr(DIGITS "eE+-", *text)); text++)
        plain[used++] = (char)(*text == decimal_mark ? '.' : *text);
    plain[used] = '\0';
    text += starts_with(text, WORDS(" ", "\u00A0", "\u202F"));
    text += *text == '%' ? 1 : starts_with(text, currencies);
    return strcmp(text, is_bracketed ? ")" : "") == 0 && gt_text_number(plain, out) &&
           isfinite(*out);
}

bool numeral_read_either(const char *text, double *out) {
    return numeral_read(text, '.', out) || numeral_read(text, ',', out);
}

bool is_numeral(const char *text) { return numeral_read_either(text, &(double){0}); }

bool is_digits(const char *text) { return *text && !text[strspn(text, DIGITS)]; }

bool starts_like_number(const char *text) {
    return strspn(text + strspn(text, "+-."), DIGITS) > 0 || is_numeral(text) ||
           strncmp(text, "\uFF10", 2) == 0; /* the full-width digits and signs */
}

bool mentions_number(const char *text) {
    while (*text && !starts_like_number(text)) {
        text += strcspn(text, " ");
        text += strspn(text, " ");
    }
    return *text != '\0';
}

bool is_missing(const char *text) {
    return !strpbrk(text, DIGITS) &&
           is_one_of(text, WORDS("", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none",
                                 "nd", "-", "--", ".", "?"));
}

bool is_failed_number(const char *text) {
    return is_one_of(text + (*text == '-'),
                     WORDS("inf", "infinity", "#div/0!", "#value!", "#num!", "#ref!", "#name?"));
}

bool is_one_of(const char *text, const char *const *words) {
    while (*words && strcasecmp(text, *words) != 0) words++;
    return *words != NULL;
}

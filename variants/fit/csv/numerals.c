#include "variants/fit/csv/numerals.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_DIGITS = 100 };

/* A number rewritten as "-12345e-2". With no decimal mark, strtod reads it alike in any locale. */
typedef struct plain_number {
    char text[MOST_DIGITS + 16];
    int length;
} plain_number;

/* Steps over the one of `signs` that the text starts with, if any. */
static bool skip_sign(const char **at, const char *const *signs) {
    for (; *signs; signs++) {
        if (**at != **signs || strncmp(*at, *signs, strlen(*signs)) != 0) continue;
        *at += strlen(*signs);
        return true;
    }
    return false;
}

static int copy_digits(const char **at, plain_number *to) {
    const char *from = *at;
    int count = 0;
    while (is_digit(from[count]) && to->length + count < MOST_DIGITS) count++;
    memcpy(to->text + to->length, from, (size_t)count);
    to->length += count;
    *at += count;
    return count;
}

/* Copies the digits before the decimal mark, and gives how many lead. */
static int copy_whole_part(const char **at, char decimal_mark, plain_number *to) {
    const char *const separators[] = {
        decimal_mark == '.' ? "," : ".", " ", "'", "\u00A0", "\u202F", "\u2019", NULL};
    const bool starts_with_zero = **at == '0';
    const int leading = copy_digits(at, to);
    if (starts_with_zero || leading < 1 || leading > 3) return leading;
    for (const char *next = *at; skip_sign(&next, separators) && strspn(next, DIGITS) == 3;
         *at = next)
        copy_digits(&next, to);
    return leading;
}

static long read_exponent(const char **at) {
    enum { BEYOND_DOUBLES = 999 };
    const char *e = *at;
    if ((*e != 'e' && *e != 'E') || !is_digit(e[1 + (e[1] == '-' || e[1] == '+')])) return 0;
    char *end = NULL;
    const long power = strtol(e + 1, &end, 10);
    *at = end;
    return power > BEYOND_DOUBLES    ? BEYOND_DOUBLES
           : power < -BEYOND_DOUBLES ? -BEYOND_DOUBLES
                                     : power;
}

static bool rewrite(const char *at, char decimal_mark, plain_number *to) {
    static const char *const currencies[] = {"$", "\u20AC", "\u00A3", "\u00A5", "\u20B9", NULL};
    static const char *const minuses[] = {"-", "(", "\u2212", NULL};
    if (skip_sign(&at, currencies)) at += strspn(at, " ");
    const bool is_bracketed = *at == '(';
    to->length = 0;
    if (skip_sign(&at, minuses))
        to->text[to->length++] = '-';
    else
        at += *at == '+';
    skip_sign(&at, currencies);
    const int leading = copy_whole_part(&at, decimal_mark, to);
    int decimals = 0;
    if (*at == decimal_mark) at++, decimals = copy_digits(&at, to);
    const long power = read_exponent(&at) - decimals;
    to->text[to->length++] = 'e';
    to->text[to->length++] = power < 0 ? '-' : '+';
    for (long place = 1000; place > 0; place /= 10)
        to->text[to->length++] = DIGITS[labs(power) / place % 10];
    to->text[to->length] = '\0';
    if (*at) {
        skip_sign(&at, WORDS(" ", "\u00A0", "\u202F"));
        if (!skip_sign(&at, currencies)) at += *at == '%';
    }
    return leading + decimals > 0 && (is_bracketed ? strcmp(at, ")") == 0 : !*at);
}

bool numeral_read(const char *text, char decimal_mark, double *out) {
    plain_number plain;
    if (!rewrite(text, decimal_mark, &plain)) return false;
    *out = strtod(plain.text, NULL);
    return isfinite(*out);
}

bool numeral_read_either(const char *text, double *out) {
    return numeral_read(text, '.', out) || numeral_read(text, ',', out);
}

bool is_numeral(const char *text) {
    plain_number plain;
    return rewrite(text, '.', &plain) || rewrite(text, ',', &plain);
}

bool is_digits(const char *text) { return *text && !text[strspn(text, DIGITS)]; }

bool is_missing(const char *text) {
    return !is_digit(text[*text == '-']) &&
           is_one_of(text, WORDS("", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none",
                                 "nd", "-", "--", ".", "?"));
}

bool is_one_of(const char *text, const char *const *words) {
    while (*words && strcasecmp(text, *words) != 0) words++;
    return *words != NULL;
}

#include "variants/fit/csv/numerals.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_DIGITS = 100 };

/* A number as its sign and digits, and a power of ten. With no decimal mark, strtod reads it alike
 * in any locale. */
typedef struct plain_number {
    char text[MOST_DIGITS + 16];
    int length;
    long power;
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
    to->power = read_exponent(&at) - decimals;
    if (*at) {
        skip_sign(&at, WORDS(" ", "\u00A0", "\u202F"));
        if (!skip_sign(&at, currencies)) at += *at == '%';
    }
    return leading + decimals > 0 && (is_bracketed ? strcmp(at, ")") == 0 : !*at);
}

/* Several times quicker than strtod, for most numbers. In a long double, 19 digits and the powers
 * of ten up to 27 are exact, so their quotient is rounded once. Rounding that to a double is right
 * too, unless it is half way between two. */
static bool divide_exactly(const plain_number *plain, double *out) {
    static const double tens[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
    const long decimals = -plain->power;
    const bool is_negative = plain->text[0] == '-';
    if (LDBL_MANT_DIG < 64 || plain->length - is_negative > 19 || decimals < 0 || decimals > 27)
        return false;
    uint64_t digits = 0;
    for (int i = is_negative; i < plain->length; i++)
        digits = 10 * digits + (uint64_t)(plain->text[i] - '0');
    const long double quotient =
        digits / ((long double)tens[decimals / 2] * tens[decimals - decimals / 2]);
    const double nearest = (double)quotient;
    const long double as_far_beyond = quotient + (quotient - nearest);
    *out = is_negative ? -nearest : nearest;
    return quotient == nearest || (double)as_far_beyond != as_far_beyond;
}

static double convert(plain_number *plain) {
    char *end = plain->text + plain->length;
    *end++ = 'e';
    *end++ = plain->power < 0 ? '-' : '+';
    for (long place = 1000; place > 0; place /= 10)
        *end++ = DIGITS[labs(plain->power) / place % 10];
    *end = '\0';
    return strtod(plain->text, NULL);
}

bool numeral_read(const char *text, char decimal_mark, double *out) {
    plain_number plain;
    if (!rewrite(text, decimal_mark, &plain)) return false;
    if (!divide_exactly(&plain, out)) *out = convert(&plain);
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

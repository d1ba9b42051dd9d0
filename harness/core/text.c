#include "harness/core/text.h"

#include <ctype.h>
#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if LDBL_MANT_DIG == 64
/* Up to 19 digits times a power of ten up to 27 are both exact in a long double, so their product
 * or quotient is rounded once. Rounding that to a double is right too, unless it lies next to a
 * half. */
static bool scale_exactly(uint64_t digits, int exponent, double *out) {
    static const long double powers[] = {1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,
                                         1e7L,  1e8L,  1e9L,  1e10L, 1e11L, 1e12L, 1e13L,
                                         1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L, 1e20L,
                                         1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};
    if (abs(exponent) >= (int)(sizeof powers / sizeof *powers)) return false;
    const long double wide = exponent < 0 ? digits / powers[-exponent] : digits * powers[exponent];
    uint64_t mantissa = 0;
    memcpy(&mantissa, &wide, sizeof mantissa);
    *out = (double)wide;
    return (mantissa & 0x7FFU) != 0x400U;
}
#else
static bool scale_exactly(uint64_t digits, int exponent, double *out) {
    *out = (double)digits;
    return exponent == 0;
}
#endif

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static const char *take_digits(const char *at, uint64_t *digits, int *significant) {
    while (*significant == 0 && *at == '0') at++;
    const char *first = at;
    uint64_t sum = *digits;
    for (; is_digit(*at); at++) sum = 10 * sum + (uint64_t)(*at - '0');
    *digits = sum;
    *significant += (int)(at - first);
    return at;
}

bool gt_text_plain_number(const char *text, double *out) {
    const char *first = text + (*text == '-' || *text == '+');
    uint64_t digits = 0;
    int significant = 0, exponent = 0;
    const char *at = take_digits(first, &digits, &significant);
    if (at == first) return false;
    if (*at == '.') {
        const char *fraction = at + 1;
        at = take_digits(fraction, &digits, &significant);
        exponent = (int)(fraction - at);
    }
    if (*at == 'e' || *at == 'E') {
        const int sign = at[1] == '-' ? -1 : 1;
        at += 1 + (at[1] == '-' || at[1] == '+');
        int power = 0;
        if (!is_digit(*at)) return false;
        for (; is_digit(*at) && power < 1000; at++) power = 10 * power + (*at - '0');
        exponent += sign * power;
    }
    if (*at || significant > 19 || !scale_exactly(digits, exponent, out)) return false;
    *out = *text == '-' ? -*out : *out;
    return true;
}

bool gt_text_number(const char *text, double *out) {
    if (gt_text_plain_number(text, out)) return true;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) return false;
    char *end = NULL;
    *out = strtod_l(text, &end, plain);
    freelocale(plain);
    return end != text && *end == '\0';
}

void gt_text_from_number(double value, char text[GT_NUMBER_SIZE]) {
    if (value == floor(value) && fabs(value) < 1e15) {
        snprintf(text, GT_NUMBER_SIZE, "%.0f", value);
        return;
    }
    for (int digits = 1; digits <= 17; digits++) {
        snprintf(text, GT_NUMBER_SIZE, "%.*g", digits, value);
        char *mark = strchr(text, ',');
        if (mark) *mark = '.';
        double back = 0;
        if (gt_text_number(text, &back) && back == value) break;
    }
    char *padded = strstr(text, "e-0");
    if (padded) memmove(padded + 2, padded + 3, strlen(padded + 3) + 1);
}

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

/* Levenshtein distance, ignoring case, over the first LONGEST characters. */
static size_t edit_distance(const char *a, const char *b) {
    enum { LONGEST = 63 };
    const size_t length = strnlen(b, LONGEST);
    size_t row[LONGEST + 1];
    for (size_t j = 0; j <= LONGEST; j++) row[j] = j;
    for (size_t i = 0; i < LONGEST && a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < length; j++) {
            const size_t replaced =
                diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
            diagonal = row[j + 1];
            row[j + 1] = smaller(replaced, smaller(row[j], row[j + 1]) + 1);
        }
    }
    return row[length];
}

void gt_text_offer(gt_text_options *options, const char *name) {
    const size_t used = strlen(options->list);
    snprintf(options->list + used, sizeof options->list - used, "%s%s", used ? ", " : "", name);
    const size_t distance = edit_distance(options->given, name);
    const bool plausible = distance <= 2 && distance * 2 <= strlen(name);
    if (plausible && (!options->closest || distance < options->distance)) {
        options->closest = name;
        options->distance = distance;
    }
}

void gt_text_offer_all(gt_text_options *options, const char *const *names) {
    for (; names && *names; names++) gt_text_offer(options, *names);
}

void gt_text_unknown(const gt_text_options *options, const char *what, gt_error *error) {
    char hint[128] = "";
    if (options->closest) snprintf(hint, sizeof hint, " (did you mean '%s'?)", options->closest);
    gt_error_set(error, "unknown %s '%.200s'%s; %s%s", what, options->given, hint,
                 options->list[0] ? "choose from: " : "there are none", options->list);
}

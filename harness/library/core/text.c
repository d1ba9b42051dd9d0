#include "harness/library/core/text.h"

#include <ctype.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool gt_text_number(const char *text, double *out) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) return false;
    char *end = NULL;
    *out = strtod_l(text, &end, plain);
    freelocale(plain);
    return end != text && *end == '\0';
}

void text_from_number(double value, char text[NUMBER_SIZE]) {
    if (value == floor(value) && fabs(value) < 1e15) {
        snprintf(text, NUMBER_SIZE, "%.0f", value);
        return;
    }
    for (int digits = 1; digits <= 17; digits++) {
        snprintf(text, NUMBER_SIZE, "%.*g", digits, value);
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

void text_offer(text_options *options, const char *name) {
    const size_t used = strlen(options->list);
    snprintf(options->list + used, sizeof options->list - used, "%s%s", used ? ", " : "", name);
    const size_t distance = edit_distance(options->given, name);
    const bool plausible = distance <= 2 && distance * 2 <= strlen(name);
    if (plausible && (!options->closest || distance < options->distance)) {
        options->closest = name;
        options->distance = distance;
    }
}

void text_offer_all(text_options *options, const char *const *names) {
    for (; names && *names; names++) text_offer(options, *names);
}

void text_unknown(const text_options *options, const char *what, gt_error *error) {
    char hint[128] = "";
    if (options->closest) snprintf(hint, sizeof hint, " (did you mean '%s'?)", options->closest);
    gt_error_set(error, "unknown %s '%.200s'%s; %s%s", what, options->given, hint,
                 options->list[0] ? "choose from: " : "there are none", options->list);
}

void gt_error_unknown(gt_error *error, const char *what, const char *given,
                      const char *const *names) {
    text_options options = {.given = given};
    text_offer_all(&options, names);
    text_unknown(&options, what, error);
}

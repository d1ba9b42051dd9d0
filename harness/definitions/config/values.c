#include "harness/definitions/config/values.h"

#include "harness/library/core/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static char *trim(char *text) {
    while (isspace((unsigned char)*text)) text++;
    for (size_t length = strlen(text); length && isspace((unsigned char)text[length - 1]); length--)
        text[length - 1] = '\0';
    return text;
}

/* Cuts the first item off *rest, which becomes NULL after the last. */
static char *take_item(char **rest) {
    char *item = *rest + strspn(*rest, " \t");
    char *closing = *item == '"' || *item == '\'' ? strchr(item + 1, *item) : NULL;
    char *after = closing ? closing + 1 + strspn(closing + 1, " \t") : NULL;
    if (!after || (*after && *after != ',')) return trim(strsep(rest, ","));
    *rest = *after ? after + 1 : NULL;
    *closing = '\0';
    return item + 1;
}

gt_status values_split(const char *text, strings *out, gt_error *error) {
    const size_t before = out->count;
    char *copy = xstrdup(text);
    bool has_gap = false;
    for (char *rest = copy; rest;) {
        const char *item = take_item(&rest);
        if (*item)
            strings_add(out, item);
        else
            has_gap = has_gap || rest; /* a comma at the very end is harmless */
    }
    free(copy);
    if (out->count == before) return GT_FAIL(error, GT_INVALID, "no value is given");
    return has_gap ? GT_FAIL(error, GT_INVALID, "'%.200s' has an empty item between commas", text)
                   : GT_OK;
}

typedef struct range {
    double first, last, step;
    bool multiplies;
} range;

static bool parse_range(const char *item, range *out) {
    char text[128];
    if (snprintf(text, sizeof text, "%s", item) >= (int)sizeof text) return false;
    char *dots = strstr(text, "..");
    if (!dots || dots[2] == '.') return false;
    *dots = '\0';
    char *step = dots + 2;
    char *last = strsep(&step, ":");
    *out = (range){.step = 1};
    if (step) {
        step = trim(step);
        out->multiplies = tolower((unsigned char)*step) == 'x' || *step == '*';
        if (!gt_text_number(step + out->multiplies, &out->step)) return false;
    }
    return gt_text_number(trim(text), &out->first) && gt_text_number(trim(last), &out->last) &&
           isfinite(out->first + out->last + out->step);
}

static gt_status expand_range(const gt_axis *axis, const char *item, strings *out,
                              gt_error *error) {
    range r;
    if (!parse_range(item, &r))
        return GT_FAIL(
            error, GT_INVALID,
            "%s=%.200s: write a range as FIRST..LAST, FIRST..LAST:+STEP or FIRST..LAST:xFACTOR",
            axis->name, item);
    if (r.first > r.last)
        return GT_FAIL(error, GT_INVALID,
                       "%s=%s: a range runs from the smaller value to the larger", axis->name,
                       item);
    if (r.multiplies ? r.step <= 1 || r.first <= 0 : r.step <= 0)
        return GT_FAIL(error, GT_INVALID,
                       "%s=%s: the range never ends; a step must be above 0, a factor above 1, and "
                       "what it multiplies above 0",
                       axis->name, item);
    const double steps = floor(
        (r.multiplies ? log(r.last / r.first) / log(r.step) : (r.last - r.first) / r.step) + 1e-9);
    if (!(steps + (double)out->count < MOST_CASES))
        return GT_FAIL(error, GT_INVALID, "%s=%s: that is more than %d values", axis->name, item,
                       MOST_CASES);
    for (int i = 0; i <= (int)steps; i++) {
        const double value = r.multiplies ? r.first * pow(r.step, i) : r.first + r.step * i;
        char text[NUMBER_SIZE];
        /* 14 digits hide the rounding of the steps. A factor such as 1.5 gives the nearest whole
         * numbers. */
        snprintf(text, sizeof text, "%.14g",
                 axis->type != GT_AXIS_REAL && r.multiplies ? round(value) : value);
        strings_add(out, text);
    }
    return GT_OK;
}

gt_status values_expand(const gt_axis *axis, const char *text, strings *out, gt_error *error) {
    strings items = {0};
    gt_status status = values_split(text, &items, error);
    if (status != GT_OK) gt_error_prefix(error, "%s", axis->name);
    bool is_numeric = axis->type != GT_AXIS_CHOICE && axis->type != GT_AXIS_FILE;
    for (size_t i = 0; i < items.count && axis->type == GT_AXIS_NAMES; i++)
        is_numeric = is_numeric && (gt_text_number(items.items[i], &(double){0}) ||
                                    parse_range(items.items[i], &(range){0}));
    const bool is_one_value = axis->type == GT_AXIS_NAMES && !is_numeric && items.count > 1;
    if (status == GT_OK && is_one_value) strings_add(out, text);
    for (size_t i = 0; i < items.count && status == GT_OK && !is_one_value; i++) {
        if (is_numeric && strstr(items.items[i], ".."))
            status = expand_range(axis, items.items[i], out, error);
        else
            strings_add(out, items.items[i]);
    }
    strings_clear(&items);
    return status;
}

gt_status values_duration(const char *what, const char *text, double *seconds, gt_error *error) {
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
    char *unit = NULL;
    const double count = strtod(text, &unit);
    for (size_t i = 0; i < sizeof units / sizeof *units && count > 0 && isfinite(count); i++) {
        if (strcasecmp(unit + strspn(unit, " "), units[i].name) != 0) continue;
        *seconds = count * units[i].seconds;
        return GT_OK;
    }
    return GT_FAIL(error, GT_INVALID,
                   "%s '%.200s': give a time above zero, such as 500ms, 90s, 10m or 2h", what,
                   text);
}

gt_status values_whole(const char *what, const char *text, int64_t most, int64_t *out,
                       gt_error *error) {
    double value = 0;
    if (!gt_text_number(text, &value) || value != floor(value) || value < 0 || value > (double)most)
        return GT_FAIL(error, GT_INVALID, "%s '%.200s': give a whole number from 0 to %" PRId64,
                       what, text, most);
    *out = (int64_t)value;
    return GT_OK;
}

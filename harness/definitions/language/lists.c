#include "harness/definitions/language/lists.h"

#include <ctype.h>
#include <gputune/text.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

gt_status list_split(pool *memory, const char *text, text_list *out, gt_error *error) {
    const size_t before = out->count;
    bool has_gap = false;
    for (char *rest = pool_format(memory, "%s", text); rest;) {
        const char *item = take_item(&rest);
        if (*item)
            pool_add(memory, out, item);
        else
            has_gap = has_gap || rest; /* a comma at the very end is harmless */
    }
    if (out->count == before) return GT_FAIL(error, GT_INVALID, "no value is given");
    return has_gap ? GT_FAIL(error, GT_INVALID, "'%.200s' has an empty item between commas", text)
                   : GT_OK;
}

static bool is_padded(const char *item) { return *item == '0' && strspn(item, "0123456789") == 3; }

gt_status list_refuse_thousands(const text_list *items, gt_error *error) {
    /* Numbers that are padded with zeros from the first, as in "008,016", are a list. */
    for (size_t i = 1; i < items->count && !is_padded(items->items[0]); i++)
        if (is_padded(items->items[i]))
            return GT_FAIL(error, GT_INVALID,
                           "'%.100s,%.100s': commas divide a list, so write each number with no "
                           "comma in it",
                           items->items[i - 1], items->items[i]);
    return GT_OK;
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

static gt_status expand_range(pool *memory, const gt_axis *axis, const char *item, text_list *out,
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
        /* 14 digits hide the rounding of the steps. A factor such as 1.5 gives the nearest whole
         * numbers. */
        pool_add(memory, out,
                 pool_format(memory, "%.14g",
                             axis->type != GT_AXIS_REAL && r.multiplies ? round(value) : value));
    }
    return GT_OK;
}

gt_status list_expand(pool *memory, const gt_axis *axis, const char *text, text_list *out,
                      gt_error *error) {
    text_list items = {0};
    gt_status status = list_split(memory, text, &items, error);
    bool is_numeric = axis->type != GT_AXIS_CHOICE && axis->type != GT_AXIS_FILE;
    for (size_t i = 0; i < items.count && axis->type == GT_AXIS_NAMES; i++)
        is_numeric = is_numeric && (gt_text_number(items.items[i], &(double){0}) ||
                                    parse_range(items.items[i], &(range){0}));
    if (status == GT_OK && is_numeric) status = list_refuse_thousands(&items, error);
    if (status != GT_OK) gt_error_prefix(error, "%s", axis->name);
    const bool is_one_value = axis->type == GT_AXIS_NAMES && !is_numeric && items.count > 1;
    if (status == GT_OK && is_one_value) pool_add(memory, out, text);
    for (size_t i = 0; i < items.count && status == GT_OK && !is_one_value; i++) {
        if (is_numeric && strstr(items.items[i], ".."))
            status = expand_range(memory, axis, items.items[i], out, error);
        else
            pool_add(memory, out, items.items[i]);
    }
    return status;
}

gt_status list_words(pool *memory, const char *text, text_list *out, gt_error *error) {
    for (char *from = pool_format(memory, "%s", text); *(from += strspn(from, " \t"));) {
        char *word = from, *to = from, quote = '\0';
        for (; *from && (quote || !isblank((unsigned char)*from)); from++) {
            if (quote ? *from == quote : *from == '"' || *from == '\'')
                quote = (char)(quote ? '\0' : *from);
            else
                *to++ = *from;
        }
        if (quote) return GT_FAIL(error, GT_INVALID, "a %c is not closed", quote);
        from += *from != '\0';
        *to = '\0';
        pool_add(memory, out, word);
    }
    return GT_OK;
}

void list_arguments(pool *memory, const char *text, size_t length, text_list *out) {
    const char *start = text, *end = text + length;
    int depth = 0;
    if (strspn(text, " \t") >= length) return;
    for (const char *at = text; at <= end; at++) {
        if (at < end) depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        if (at < end && (*at != ',' || depth > 0)) continue;
        pool_add(memory, out, pool_trimmed(memory, start, (size_t)(at - start)));
        start = at + 1;
    }
}

char *path_from(pool *memory, const char *folder, const char *path) {
    const char *home = getenv("HOME");
    if (home && strncmp(path, "~/", 2) == 0) return pool_format(memory, "%s%s", home, path + 1);
    return pool_format(memory, "%s%s", path[0] == '/' ? "" : folder, path);
}

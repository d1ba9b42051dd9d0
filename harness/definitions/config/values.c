#include "harness/definitions/config/values.h"

#include <gputune/text.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static gt_status hand_over(pool *memory, const text_list *items, gt_status status, strings *out,
                           gt_error *error) {
    for (size_t i = 0; i < items->count; i++) strings_add(out, items->items[i]);
    status = pool_status(memory, status, error);
    pool_clear(memory);
    return status;
}

gt_status values_split(const char *text, strings *out, gt_error *error) {
    pool memory = {0};
    text_list items = {0};
    return hand_over(&memory, &items, list_split(&memory, text, &items, error), out, error);
}

gt_status values_expand(const gt_axis *axis, const char *text, strings *out, gt_error *error) {
    pool memory = {0};
    text_list items = {0};
    return hand_over(&memory, &items, list_expand(&memory, axis, text, &items, error), out, error);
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

#include "harness/drivers/sweep/refine.h"

#include "harness/definitions/config/values.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Sizes this close are left alone, and so are winners that lose less than this to each other. */
static const double CLOSE_SIZES = 1.1, CLOSE_TIMES = 1.03;

/* A case as a point on a line along one axis. */
typedef struct line_point {
    char *line; /* the values of the group's other axes */
    double value;
    size_t index;
} line_point;

static int along_lines(const void *left, const void *right) {
    const line_point *a = left, *b = right;
    const int order = strcmp(a->line, b->line);
    return order ? order : (a->value > b->value) - (a->value < b->value);
}

static bool loses(const result *visitor, const case_results *at) {
    const result *there = results_named(at, visitor->name);
    return !there || !there->ok || there->score_s > CLOSE_TIMES * results_pick(at)->score_s;
}

static bool winners_differ(const case_results *a, const case_results *b) {
    return results_pick(a) && results_pick(b) &&
           (loses(results_pick(a), b) || loses(results_pick(b), a));
}

static void add_between(cases *list, const gt_axis *axis, const line_point *low,
                        const line_point *high) {
    double middle = sqrt(low->value * high->value);
    const double unit = axis->type == GT_AXIS_REAL ? pow(10, floor(log10(middle)) - 2) : 1;
    middle = round(middle / unit) * unit;
    if (!(low->value < middle && middle < high->value) || high->value < CLOSE_SIZES * low->value ||
        list->count >= MOST_CASES)
        return;
    char text[32];
    snprintf(text, sizeof text, "%.14g", middle);
    gt_case *spec = NULL;
    if (gt_case_copy(list->items[low->index].spec, &spec, NULL) == GT_OK &&
        gt_case_set(spec, axis->name, text, NULL) == GT_OK)
        (void)cases_add(list, list->items[low->index].group, spec, NULL);
    else
        gt_case_free(spec);
}

static char *line_of(const sweep_case *item, const gt_axis *along) {
    char *line = xstrdup("");
    for (const axis_values *each = item->group->axes;
         each < item->group->axes + item->group->axis_count; each++) {
        const char *text = gt_case_text(item->spec, each->axis->name);
        if (each->axis != along && text) xappend(&line, "%s\n", text);
    }
    return line;
}

/* `members` are the indices of one group's cases. */
static void refine_axis(cases *list, const case_results *results, const size_t *members,
                        size_t count, const gt_axis *axis) {
    line_point *points = xcalloc(count, sizeof *points);
    for (size_t i = 0; i < count; i++) {
        const sweep_case *item = &list->items[members[i]];
        points[i] =
            (line_point){line_of(item, axis), gt_case_real(item->spec, axis->name), members[i]};
    }
    qsort(points, count, sizeof *points, along_lines);
    for (const line_point *s = points + 1; s < points + count; s++)
        if (s[-1].value > 0 && strcmp(s[-1].line, s->line) == 0 &&
            winners_differ(&results[s[-1].index], &results[s->index]))
            add_between(list, axis, s - 1, s);
    for (size_t i = 0; i < count; i++) free(points[i].line);
    free(points);
}

static int by_group(const void *left, const void *right, void *list) {
    const size_t a = *(const size_t *)left, b = *(const size_t *)right;
    const sweep_case *items = ((const cases *)list)->items;
    if (items[a].group != items[b].group) return items[a].group < items[b].group ? -1 : 1;
    return a < b ? -1 : 1;
}

void refine_cases(cases *list, const case_results *results) {
    const size_t count = list->count;
    size_t *order = xcalloc(count, sizeof *order);
    for (size_t i = 0; i < count; i++) order[i] = i;
    qsort_r(order, count, sizeof *order, by_group, list);
    for (size_t first = 0, end = 0; first < count; first = end) {
        const group *within = list->items[order[first]].group;
        while (end < count && list->items[order[end]].group == within) end++;
        for (const axis_values *each = within->axes; each < within->axes + within->axis_count;
             each++)
            if (each->values.count > 1 && each->axis->match != GT_MATCH_ACCURACY)
                refine_axis(list, results, order + first, end - first, each->axis);
    }
    free(order);
}

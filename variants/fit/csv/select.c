#include "variants/fit/csv/select.h"

#include <gputune/op.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The ways in which a name may match, from the best. Either part of Close:AAA matches it. */
typedef enum match { EXACTLY, IN_ANY_CASE, BY_POSITION, BY_PART, MATCHES } match;

static bool matches(const char *wanted, const char *name, int column, match how) {
    char position[16];
    const char *colon = strchr(name, ':');
    if (how == EXACTLY) return strcmp(wanted, name) == 0;
    if (how == IN_ANY_CASE) return strcasecmp(wanted, name) == 0;
    if (how == BY_PART)
        return colon && (strcasecmp(wanted, colon + 1) == 0 ||
                         (strlen(wanted) == (size_t)(colon - name) &&
                          strncasecmp(wanted, name, strlen(wanted)) == 0));
    snprintf(position, sizeof position, "c%d", column + 1);
    return strcasecmp(wanted, position) == 0;
}

/* An axis with the names as its choices refuses another name with the list and the nearest one. */
static gt_status refuse_name(const sheet *s, const char *name, gt_error *error) {
    const size_t groups = s->by_column < 0 ? 0 : s->group_count;
    const char **names = calloc((size_t)s->width + groups + 1, sizeof *names);
    if (!names) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    for (int c = 0; c < s->width; c++) names[c] = s->columns[c].name;
    memcpy(names + s->width, s->groups, groups * sizeof *names);
    const gt_op choice = {.axes = (const gt_axis[]){
                              {.name = "column", .type = GT_AXIS_CHOICE, .choices = names}, {0}}};
    gt_case *spec = NULL;
    gt_status status = gt_case_create(&choice, &spec, error);
    if (status == GT_OK) status = gt_case_set(spec, "column", name, error);
    gt_case_free(spec);
    free(names);
    return status != GT_OK ? status : GT_FAIL(error, GT_INVALID, "'%s' has no numbers", name);
}

gt_status column_named(const sheet *s, const char *name, int *column, gt_error *error) {
    for (match how = EXACTLY; how < BY_PART; how++)
        for (*column = 0; *column < s->width; ++*column)
            if (matches(name, s->columns[*column].name, *column, how)) return GT_OK;
    *column = -1;
    return refuse_name(s, name, error);
}

void series_name(const sheet *s, sheet_series series, char out[SERIES_NAME_SIZE]) {
    const char *column = s->columns[series.column].name, *group = s->groups[series.group];
    bool is_alone = s->by_column >= 0 && *group;
    for (int c = 0; is_alone && c < s->width; c++)
        is_alone = (s->columns[c].kind == NUMBER_COLUMN) == (c == series.column);
    snprintf(out, SERIES_NAME_SIZE, "%s%s%s", is_alone ? "" : column,
             is_alone || !*group ? "" : ":", group);
}

/* Adds the series that `wanted` matches, or with NULL all those of numbers. */
static gt_status use_matching(sheet *s, const char *wanted, match how, gt_error *error) {
    char name[SERIES_NAME_SIZE];
    for (sheet_series each = {0}; each.column < s->width; each.column++) {
        const sheet_column *column = &s->columns[each.column];
        if ((!wanted || how == BY_PART) && column->kind != NUMBER_COLUMN) continue;
        for (each.group = 0; each.group < s->group_count; each.group++) {
            series_name(s, each, name);
            if (wanted && !matches(wanted, name, each.column, how) &&
                !matches(wanted, column->name, each.column, how))
                continue;
            for (size_t i = 0; wanted && i < s->used_count; i++)
                if (s->used[i].column == each.column && s->used[i].group == each.group)
                    return GT_FAIL(error, GT_INVALID, "columns names %s twice", name);
            s->used[s->used_count++] = each;
        }
    }
    return GT_OK;
}

static gt_status use_named(sheet *s, const char *name, gt_error *error) {
    const size_t before = s->used_count;
    for (match how = EXACTLY; how < MATCHES && s->used_count == before; how++)
        GT_TRY(use_matching(s, name, how, error));
    return s->used_count > before ? GT_OK : refuse_name(s, name, error);
}

/* The whole list is tried as one name first, for a name with a comma in it. */
static gt_status use_listed(sheet *s, const char *list, gt_error *error) {
    if (use_named(s, list, NULL) == GT_OK) return GT_OK;
    while (*(list += strspn(list, ", "))) {
        const bool is_quoted = (*list == '"' || *list == '\'') && strchr(list + 1, *list);
        const size_t whole =
            is_quoted ? (size_t)(strchr(list + 1, *list) - list) + 1 : strcspn(list, ",");
        size_t length = is_quoted ? whole - 2 : whole;
        while (length > 0 && list[is_quoted + length - 1] == ' ') length--;
        char name[SERIES_NAME_SIZE];
        snprintf(name, sizeof name, "%.*s", (int)length, list + is_quoted);
        GT_TRY(use_named(s, name, error));
        list += whole;
    }
    return GT_OK;
}

gt_status sheet_select(sheet *s, gt_error *error) {
    s->used = calloc((size_t)s->width * s->group_count, sizeof *s->used);
    if (!s->used) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    GT_TRY(s->settings.columns ? use_listed(s, s->settings.columns, error)
                               : use_matching(s, NULL, EXACTLY, error));
    if (s->used_count > 0) return GT_OK;
    return GT_FAIL(error, GT_INVALID,
                   "it has no column of numbers other than a row index or dates; name the columns "
                   "to use with columns=, or give delimiter= if its cells are not told apart");
}

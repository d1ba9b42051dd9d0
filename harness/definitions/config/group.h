/* A group: an operation with a list of values for each axis. It is a config's section, or a command
 * line. */
#pragma once

#include "harness/definitions/config/settings.h"

typedef struct axis_values {
    const gt_axis *axis;
    strings values;
} axis_values;

typedef struct group {
    char *name;   /* the section's; NULL on the command line */
    char *origin; /* "file:line" for messages; NULL on the command line */
    const gt_op *op;
    axis_values *axes;
    size_t axis_count;
    settings settings;
} group;

typedef struct groups {
    group *items;
    size_t count;
} groups;

/* Parses and checks an axis's values. A relative path is taken from `folder`, which is "" or ends
 * in '/'. */
gt_status group_set_axis(group *into, const char *name, const char *text, const char *folder,
                         gt_error *error);

/* Adds the group that "OP AXIS=VALUES..." describes. */
gt_status groups_from_words(const gt_registry *registry, char *const *words, int count, groups *out,
                            gt_error *error);

/* The cases in a group's grid, and whether a sweep takes that many. */
double group_size(const group *of);
gt_status check_case_count(double count, gt_error *error);

void groups_clear(groups *list);

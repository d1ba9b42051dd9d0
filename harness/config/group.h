/* A group: an operation with a list of values for each axis. It is a config's section, or a command
 * line. */
#ifndef HARNESS_CONFIG_GROUP_H
#define HARNESS_CONFIG_GROUP_H

#include "harness/util/alloc.h"

#include <gputune/registry.h>

enum { MOST_SEARCHED = 100000 };
#define LARGEST_SEED INT64_C(9007199254740991)

/* How to measure. The command line's settings override a section's. */
typedef struct settings {
    strings variants; /* patterns; none means all */
    double timeout;   /* 0 if not given */
    bool power;       /* measure it for every GPU candidate */
    int64_t search;   /* the most candidates of one variant to try; 0 if not given */
    bool has_seed;
    int64_t seed;
} settings;

static inline int64_t settings_seed(const settings *of) { return of->has_seed ? of->seed : 1; }

/* `over` where it is given, else `own`, else the default; but `search` may stay 0. The patterns are
 * shared with one of the two. */
settings settings_combine(const settings *over, const settings *own);

/* The one pattern that is no glob: a case's standing winner. */
#define WINNER_PATTERN "winner"

/* Refuses a pattern that names no candidate of the operation. */
gt_status pattern_check(const gt_registry *registry, const gt_op *op, const char *pattern,
                        gt_error *error);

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

extern const char *const setting_names[]; /* ends with NULL */

/* Gives GT_DECLINED for a name that is not among those. */
gt_status settings_set(settings *into, const char *name, const char *text, gt_error *error);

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

#endif

/* A case with its names and sizes, as a config defines it and the database stores it. */
#pragma once

#include <gputune/op.h>

/* Of the generated inputs, where no other is given. */
enum { DEFAULT_SEED = 1 };

typedef struct sweep_case {
    gt_case *spec;
    const struct group *group; /* that it comes from; see definitions/config/group.h */
    const char *section;       /* the group's name; NULL on the command line */
    char *key;                 /* canonical: no axes at their defaults, and a hash for each file */
    char *label;               /* for people: the axes that were given, and files by name */
    char *arguments;           /* "OP AXIS=VALUE..." for a shell */
    double flops, bytes;
    gt_metrics features;
} sweep_case;

/* See gt_op.promise. */
static inline int case_promise(const sweep_case *item, const gt_candidate *candidate) {
    const gt_op *op = gt_case_op(item->spec);
    return op->promise ? op->promise(item->spec, &item->features, candidate) : 0;
}

/* A tuning table in memory, bound to a registry's operations and variants. */
#pragma once

#include <gputune/table.h>

#include "harness/library/core/case.h"
#include "harness/library/dispatch/index.h"

#define TABLE_FORMAT "gputune-table"

/* Raised only for a change that an older reader would misread. New keys and columns do not raise
 * it. */
enum { TABLE_VERSION = 1 };

typedef struct choice {
    gt_candidate candidate;
    double score_s;
    float regret; /* the logarithm of its time over the best's, and never less than that of the
                     choice before */
} choice;

typedef struct entry {
    char *key;
    struct entry *next; /* in the table */
    int count;
    choice choices[];
} entry;

/* The entries of an operation that agree in every choice, and have the same features. */
typedef struct family {
    const gt_op *op;
    int axis_count;
    const gt_axis *axes[MOST_DIMENSIONS];
    int choices[MOST_DIMENSIONS]; /* by axis */
    gt_metrics features;          /* their names; in a point they follow the axes */
    point_index index;
    struct family *next;
} family;

struct gt_table {
    char *device;
    gt_error absentee, notice;
    const gt_variant *edited; /* the first whose code is not the one that was checked */
    entry *entries;
    size_t count;
    family *families;
};

/* Takes over `added`, even on failure. `values` are by axis, as gt_case_axis counts them in
 * `model`. */
gt_status table_add(gt_table *table, const gt_case *model, const axis_value *values,
                    const gt_metrics *features, entry *added, gt_error *error);

/* Makes the table ready for lookups, after the last table_add. */
void table_finish(gt_table *table);

/* Whether the entries that a lookup takes have another choice than the case on an axis, counted as
 * by gt_case_axis. */
bool table_relaxes(const gt_table *table, const gt_case *spec, const gt_metrics *features,
                   int axis);

/* What a column of cells holds. */
#ifndef HARNESS_INPUTS_COLUMN_H
#define HARNESS_INPUTS_COLUMN_H

#include <gputune/csv.h>

#include "harness/inputs/cells.h"

typedef struct column_facts {
    gt_column_kind kind;
    char decimal_mark;
    bool is_whole;
    double largest;
} column_facts;

/* Of the rows [first, end). `name` may be "". */
column_facts column_facts_of(const cells *table, int column, size_t first, size_t end,
                             const char *name);

#endif

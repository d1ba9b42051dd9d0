/* What decides which kernel suits a matrix, as features for a tuning table. */
#pragma once

#include <gputune/op.h>

enum { LEADING_ENTRIES = 32 };

/* The pattern of a matrix, which need not have been stored. `leading` writes the columns of a row's
 * first entries, up to LEADING_ENTRIES, and returns how many. */
typedef struct pattern {
    int64_t rows;
    int32_t (*length)(const void *context, int64_t row);
    int (*leading)(const void *context, int64_t row, int32_t *columns);
    const void *context;
} pattern;

typedef struct pattern_summary {
    int64_t rows, nonzeros, longest;
    double scattered; /* the share of entries that are far from their like in the row before */
} pattern_summary;

pattern_summary summarise_pattern(const pattern *of);
pattern_summary summarise_csr(const gt_operand *a);

/* The first needs only the layouts. */
void note_sizes(const gt_operand *operands, gt_metrics *features);
void note_pattern(pattern_summary summary, gt_metrics *features);

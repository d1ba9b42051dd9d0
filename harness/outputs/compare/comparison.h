/* Two snapshots, paired by case and candidate, and the formats that show them. */
#pragma once

#include "harness/outputs/compare/verdict.h"
#include "harness/util/output.h"

typedef struct pair {
    const reading *old, *new; /* either may be NULL, if it is untimed */
    verdict verdict;
} pair;

/* A case whose winner has changed. */
typedef struct winner_change {
    const reading *old, *new;
    bool is_tie; /* each snapshot has the two within the threshold */
} winner_change;

/* NULL where a snapshot lacks it. */
typedef struct difference {
    const char *name, *old, *new;
} difference;

typedef struct comparison {
    snapshot old, new;
    double threshold;
    bool winners_only, gpu_only;
    bool is_strict; /* a row that is missing counts as a regression */
    pair *pairs;    /* by verdict, the largest change first */
    winner_change *winner_changes;
    difference *differences;
    size_t pair_count, winner_change_count, difference_count, counts[VERDICTS];
    double mean_ratio; /* geometric, of the pairs with two times; NaN if there are none */
} comparison;

/* Fills in the rest, given the snapshots and the settings. With winners_only, the pairs are each
 * case's two winners, whatever their names. */
void comparison_make(comparison *c);
void comparison_clear(comparison *c);

static inline size_t comparison_regressions(const comparison *c) {
    return c->counts[BROKE] + c->counts[SLOWER] + (c->is_strict ? c->counts[MISSING] : 0);
}

output_writer comparison_write_text, comparison_write_markdown, comparison_write_json;

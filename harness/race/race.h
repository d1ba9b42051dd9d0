/* Races the candidates of one case: check, sample in rounds, check again, rank. */
#ifndef HARNESS_RACE_RACE_H
#define HARNESS_RACE_RACE_H

#include "harness/race/rules.h"
#include "harness/race/search.h"

typedef struct lineup {
    entrants field;   /* the most promising first */
    search *searches; /* which add to the field */
    size_t search_count;
} lineup;

void lineup_clear(lineup *list);

/* The number that it will try, counting what its searches may add. */
size_t lineup_size(const lineup *list);

/* Gives every entrant its outcome, marks the winner, and leaves the field in the fixed order. If
 * the case's inputs cannot be made, every entrant fails with the reason. */
gt_status race_run(const race_rules *rules, lineup *list, gt_error *error);

/* In place of race_run, once the budget is spent. Both take out an entrant that was left no time,
 * if it has a record. */
void race_skip(lineup *list);

#endif

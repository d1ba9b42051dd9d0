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

/* Gives every entrant its outcome, marks the winner, and leaves the field in the fixed order. If
 * the case's inputs cannot be made, every entrant fails with the reason. */
gt_status race_run(const race_rules *rules, lineup *list, gt_error *error);

#endif

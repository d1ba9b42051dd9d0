/* Races the candidates of one case: check, sample in rounds, check again, rank. */
#pragma once

#include "harness/race/rules.h"
#include "harness/race/search.h"

typedef struct race_queue {
    trial_list trials; /* the most promising first */
    search *searches;  /* which add to the field */
    size_t search_count;
} race_queue;

void race_queue_clear(race_queue *list);

/* The number that it will try, counting what its searches may add. */
size_t race_queue_size(const race_queue *list);

/* Gives every trial its outcome, marks the winner, and leaves the field in the fixed order. If
 * the case's inputs cannot be made, every trial fails with the reason. */
gt_status race_run(const race_rules *rules, race_queue *list, gt_error *error);

/* In place of race_run, once the budget is spent. Both take out a trial that was left no time,
 * if it has a record. */
void race_skip(race_queue *list);

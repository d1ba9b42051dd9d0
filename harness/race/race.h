/* Races the candidates of one case: check, sample in rounds, check again, rank. */
#ifndef HARNESS_RACE_RACE_H
#define HARNESS_RACE_RACE_H

#include "harness/race/steps.h"

typedef struct race_rules {
    track track;       /* its session has the case set */
    double sampling_s; /* after this long, a heat settles for the samples it has */
    void (*on_progress)(void *context, double fraction);
    void *context;
} race_rules;

/* Gives every entrant its outcome, and marks the winner. */
gt_status race_run(const race_rules *rules, entrants *field, gt_error *error);

#endif

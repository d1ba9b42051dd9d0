/* Decides which of a case's candidates a sweep must measure, given what the database holds. */
#ifndef HARNESS_SWEEP_SELECTION_H
#define HARNESS_SWEEP_SELECTION_H

#include "harness/config/group.h"
#include "harness/race/entrant.h"
#include "harness/store/results.h"

typedef struct selection {
    const settings *settings;
    bool fresh;
    bool has_gpu;
    bool has_budget;
} selection;

/* Narrows `field` from every candidate to those to race or to record as skipped, which may be none.
 * A race always includes the standing winner, or failing one the best so far, so that its times all
 * come from one run. */
void selection_apply(const selection *rules, const case_results *known, entrants *field);

/* Whether the case has candidates and none is correct, for some other reason than being skipped. */
bool selection_is_bad_news(const case_results *known);

#endif

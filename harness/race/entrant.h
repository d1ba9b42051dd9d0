/* A candidate in one race, and what became of it. */
#ifndef HARNESS_RACE_ENTRANT_H
#define HARNESS_RACE_ENTRANT_H

#include "harness/race/estimate.h"
#include "harness/worker/protocol.h"

#include <gputune/registry.h>

typedef enum outcome {
    OUTCOME_OK,
    OUTCOME_WRONG,
    OUTCOME_FAILED,
    OUTCOME_DECLINED,
    OUTCOME_CRASHED,
    OUTCOME_TIMEOUT,
    OUTCOME_SKIPPED
} outcome;

typedef struct entrant {
    gt_candidate candidate;
    char name[GT_CANDIDATE_NAME_SIZE];
    outcome status;     /* ok until something goes wrong */
    char *reason;       /* why it is not ok, or a warning if it is; may be NULL */
    gt_verdict verdict; /* the larger error of its checks, and the metrics of the first */
    plan_memory memory;
    bool lacked_memory;  /* which may be free another time */
    unsigned generation; /* the session's, while its plan is alive; otherwise 0 */

    sample *samples;
    size_t sample_count;
    estimate score;
    double prepare_s, run_s;
    bool escaped; /* it works outside its stream, so the host's clock is its measure */
    bool won, tied;
} entrant;

typedef struct entrants {
    entrant *items;
    size_t count;
} entrants;

const char *outcome_name(outcome status);

/* Adds every candidate of the operation, in the fixed order. */
void entrants_list(entrants *out, const gt_registry *registry, const gt_op *op);
void entrants_clear(entrants *list);

/* Whether any pattern matches; true if there are none. */
bool entrant_is_named(const entrant *e, char *const *patterns, size_t count);

void entrant_retire(entrant *e, outcome status, const char *reason);

/* Adds the check's warning, if it gave one, to the reason. */
void entrant_heed_warning(entrant *e);

/* Updates the score: prepare / reuse + run. */
void entrant_add_sample(entrant *e, const sample *taken, double reuse);

#endif

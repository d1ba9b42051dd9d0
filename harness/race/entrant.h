/* A candidate in one race, and what became of it. */
#ifndef HARNESS_RACE_ENTRANT_H
#define HARNESS_RACE_ENTRANT_H

#include "harness/core/hash.h"
#include "harness/race/estimate.h"
#include "harness/race/outcome.h"
#include "harness/worker/protocol.h"

#include <gputune/registry.h>

/* What it showed on inputs that it had not seen. */
typedef struct first_sight {
    bool is_examined;
    double prepare_s, run_s; /* how much longer each step took; zero unless it is marked */
    bool remembers;          /* so much longer that it must keep its answers */
} first_sight;

typedef struct entrant {
    gt_candidate candidate;
    char name[GT_CANDIDATE_NAME_SIZE];
    int rank;        /* of its variant in the fixed order */
    bool defends;    /* it races only as a standing leader */
    bool has_record; /* an outcome that being short of time must not replace */

    outcome status; /* ok until something goes wrong */
    cause cause;
    char *reason;       /* why it is not ok, or a warning if it is; may be NULL */
    double limit_s;     /* at which it was stopped; otherwise NaN */
    gt_verdict verdict; /* the larger error of its checks, and the metrics of the first */
    plan_memory memory;
    digest sources;      /* of what it compiled at run time; see sources.h */
    double first_s;      /* its score on the first, cold call; NaN before that */
    bool out_of_order;   /* a check saw it write outside its stream */
    unsigned generation; /* the session's, while its plan is alive; otherwise 0 */
    bool is_warm;
    bool rechecked; /* since its last sample */
    first_sight unseen;

    sample *samples;
    size_t sample_count, throttled;
    double sampling_s;
    estimate score;
    double prepare_s, run_s, host_share, host_pace_s; /* set by entrant_conclude */
    bool won, tied;
} entrant;

/* An entrant stays where it is while others are added. */
typedef struct entrants {
    entrant **items;
    size_t count;
} entrants;

/* Ok, with no flaw. */
static inline bool entrant_is_sound(const entrant *e) {
    return e->status == OUTCOME_OK && !cause_is_flaw(e->cause);
}

entrant *entrants_add(entrants *list, const gt_candidate *candidate, int rank);
entrant *entrants_find(const entrants *list, const gt_candidate *candidate); /* or NULL */
void entrants_remove(entrants *list, size_t index);
void entrants_clear(entrants *list);

/* Into the fixed order. */
void entrants_sort(entrants *list);

void entrant_retire(entrant *e, outcome status, cause why, const char *reason);

/* Takes back a retirement, for another try. */
void entrant_reinstate(entrant *e);

void entrant_add_sample(entrant *e, const sample *taken);

/* One sample's score: by the host's clock, if the entrant's work escapes its stream; and with what
 * new inputs add, if it is marked for that. */
double entrant_score_of(const entrant *e, const sample *taken, double reuse);

/* Updates the score, prepare / reuse + run, and the flaws. */
void entrant_assess(entrant *e, double reuse);

/* After the race: sets the parts of the score, and puts any warnings in the reason. */
void entrant_conclude(entrant *e, double reuse);

#endif

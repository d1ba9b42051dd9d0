/* A trial: one candidate tried on one case, with its samples, its score and its outcome. */
#pragma once

#include "harness/library/core/hash.h"
#include "harness/results/estimate.h"
#include "harness/results/outcome.h"
#include "harness/results/sample.h"

#include <gputune/registry.h>

/* What it showed on inputs that it had not seen. */
typedef struct unseen_timing {
    bool is_examined;
    double prepare_s, run_s; /* how much longer each step took; zero unless it is marked */
    bool remembers;          /* so much longer that it must keep its answers */
} unseen_timing;

typedef struct trial {
    gt_candidate candidate;
    char *name;
    int rank;        /* of its variant in the fixed order */
    bool defends;    /* it races only as a standing leader */
    bool has_record; /* an outcome that being short of time must not replace */

    outcome status; /* ok until something goes wrong */
    cause cause;
    char *reason;       /* why it is not ok, or a warning if it is; may be NULL */
    double limit_s;     /* at which it was stopped; otherwise NaN */
    gt_verdict verdict; /* the larger error of its checks, and the metrics of the first */
    plan_memory memory;
    digest sources;  /* of what it compiled at run time; see race/sources.h */
    digest identity; /* of its code and launches, where that is known ahead; otherwise empty */
    const struct trial *twin; /* during the race, the one that it is a duplicate of */
    double first_s;           /* its score on the first, cold call; NaN before that */
    double elapsed_s;  /* from the start of its race until it had been checked; 0 if it never was */
    bool out_of_order; /* a check saw it write outside its stream */
    unsigned generation; /* the session's, while its plan is alive; otherwise 0 */
    bool is_warm;
    bool rechecked; /* since its last sample */
    unseen_timing unseen;

    sample *samples;
    size_t sample_count, throttled;
    double sampling_s;
    estimate score;
    double prepare_s, run_s, host_share, host_pace_s; /* set by trial_conclude */
    bool won, tied;
} trial;

/* A trial stays where it is while others are added. */
typedef struct trial_list {
    trial **items;
    size_t count;
} trial_list;

/* Ok, with no flaw. */
static inline bool trial_is_sound(const trial *t) {
    return t->status == OUTCOME_OK && !cause_is_flaw(t->cause);
}

trial *trials_add(trial_list *list, const gt_candidate *candidate, int rank);
trial *trials_find(const trial_list *list, const gt_candidate *candidate); /* or NULL */
void trials_remove(trial_list *list, size_t index);
void trials_clear(trial_list *list);

/* Into the fixed order. */
void trials_sort(trial_list *list);

void trial_reject(trial *t, outcome status, cause why, const char *reason);

/* Takes back a rejection, for another try. */
void trial_reinstate(trial *t);

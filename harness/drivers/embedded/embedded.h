/* Races one case inside another program, on its own operands: see worker/embedder.h. It prints
 * nothing. A candidate that ends that program is found by the next race, and left out from then on.
 */
#pragma once

#include "harness/definitions/cases/cases.h"
#include "harness/drivers/embedded/claim.h"
#include "harness/race/rules.h"
#include "harness/store/results.h"

typedef struct embedded_race {
    /* The caller sets these, and zeroes the rest. */
    const gt_registry *registry;
    const sweep_case *item;
    embedder *embedder;
    const char *database; /* NULL stores nothing */
    const char *command;  /* to record */
    int device;
    int64_t search; /* as in settings */
    double budget;  /* in seconds; may be infinite */
    bool reuses;    /* a stored race of the same candidates stands */
    bool retries;   /* candidates that ended an earlier program run again */
    bool replays;   /* each also gets a time by graph replay */
    void (*compile_ahead)(const gt_case *spec, const environment *machine, trial *const *trials,
                          size_t count, double until);
    /* Told of each culprit before anything runs. */
    gt_status (*on_culprit)(embedder *owner, const char *name, const char *reason, gt_error *error);

    claim claim;
    claim_note note;
    bool has_raced;
} embedded_race;

/* `out` starts zeroed, and needs clearing even after a failure. */
gt_status embedded_race_run(embedded_race *r, case_results *out, gt_error *error);

/* Names what is about to run, or "" for none of the user's code. A name that is no candidate's,
 * such as a reference's, is told to the next race but not stored. */
gt_status embedded_race_enter(embedded_race *r, const char *name, gt_error *error);

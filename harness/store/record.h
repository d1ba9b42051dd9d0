/* Writes a run to the database. Each call is one transaction. */
#pragma once

#include "harness/library/core/environment.h"
#include "harness/library/core/sweep_case.h"
#include "harness/results/activity.h"
#include "harness/results/trial.h"
#include "harness/store/store.h"

typedef enum purpose { FOR_SWEEP, FOR_BENCH, FOR_PROFILE } purpose;

typedef struct recorder {
    store *db;
    purpose purpose;
    int64_t device_id, run_id;
    double spent[ACTIVITIES]; /* this and the warning are the run's so far, and are stored with each
                               race */
    char warning[256];
} recorder;

typedef struct race_facts {
    int64_t seed;
    bool exhaustive;
    int other_processes;

    /* Optional: stores more about a trial, in the same transaction. */
    gt_status (*store_more)(store *db, int64_t outcome_id, const trial *t, const void *context,
                            gt_error *error);
    const void *context;
} race_facts;

/* Notes the device and the variants. For a sweep it notes their fingerprints too, which makes
 * outcomes with others stale; `swept` then has its `count` cases. */
gt_status record_machine(recorder *to, const gt_registry *registry, const environment *machine,
                         const sweep_case *swept, size_t count, gt_error *error);

gt_status record_run(recorder *to, const environment *machine, const gt_metrics *ceilings,
                     const char *command, int64_t seed, gt_error *error);

/* Stores the case, and its race if `trials` has any trials. */
gt_status record_case(const recorder *to, const sweep_case *item, const race_facts *facts,
                      const trial_list *trials, gt_error *error);

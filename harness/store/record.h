/* Writes a sweep to the database. Each call is one transaction. */
#ifndef HARNESS_STORE_RECORD_H
#define HARNESS_STORE_RECORD_H

#include "harness/cases/cases.h"
#include "harness/race/entrant.h"
#include "harness/race/session.h"
#include "harness/store/store.h"

typedef struct recorder {
    store *db;
    int64_t device_id, run_id;
    double spent[EXPENSES]; /* this and the warning are the run's so far, and are stored with each
                               race */
    char warning[256];
} recorder;

typedef struct race_facts {
    int64_t seed;
    bool exhaustive;
    int other_processes;
} race_facts;

/* Notes the device and the present fingerprints, which makes outcomes with other fingerprints
 * stale. */
gt_status record_machine(recorder *to, const gt_registry *registry, const environment *machine,
                         gt_error *error);

gt_status record_run(recorder *to, const environment *machine, const gt_metrics *ceilings,
                     const char *command, int64_t seed, gt_error *error);

/* Stores the case, and its race if `field` has any entrants. */
gt_status record_case(const recorder *to, const sweep_case *item, const race_facts *facts,
                      const entrants *field, gt_error *error);

#endif

/* Shows and stores a profile. */
#ifndef HARNESS_PROFILE_FINDINGS_H
#define HARNESS_PROFILE_FINDINGS_H

#include "harness/profile/breakdown.h"
#include "harness/store/record.h"

/* The entrant's times, if it has any, are those with no profiler. */
void findings_write(FILE *file, const entrant *e, const breakdowns *all);

/* A race_facts annex, whose context is the breakdowns. */
gt_status findings_store(store *db, int64_t outcome_id, const entrant *e, const void *all,
                         gt_error *error);

#endif

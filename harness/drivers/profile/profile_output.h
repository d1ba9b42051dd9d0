/* Shows and stores a profile. */
#ifndef HARNESS_DRIVERS_PROFILE_PROFILE_OUTPUT_H
#define HARNESS_DRIVERS_PROFILE_PROFILE_OUTPUT_H

#include "harness/drivers/profile/breakdown.h"
#include "harness/store/record.h"

/* The trial's times, if it has any, are those with no profiler. */
void profile_print(FILE *file, const trial *e, const breakdowns *all);

/* For race_facts.store_more, whose context is the breakdowns. */
gt_status profile_store(store *db, int64_t outcome_id, const trial *e, const void *all,
                        gt_error *error);

#endif

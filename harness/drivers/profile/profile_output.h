/* Shows and stores a profile. */
#pragma once

#include "harness/drivers/profile/breakdown.h"
#include "harness/store/record.h"

/* The trial's times, if it has any, are those with no profiler. */
void profile_print(FILE *file, const trial *t, const breakdowns *all);

/* For race_facts.store_more, whose context is the breakdowns. */
gt_status profile_store(store *db, int64_t outcome_id, const trial *t, const void *all,
                        gt_error *error);

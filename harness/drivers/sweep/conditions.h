/* Stores a candidate's `require` lines with its outcome, so that a stand-alone header can test them
 * at sizes that were never swept.
 *
 * They are kept as one postfix expression, such as "n= 64 % 0 ==" for `n % BM == 0`. "n=" is a
 * numeric axis, and "fault" a value that is not known. Parameters, choices and the device's limits
 * are the same wherever an entry is used, so they become numbers. gputune_holds, in
 * harness/outputs/table/header.h.in, evaluates it. */
#pragma once

#include "harness/store/record.h"

typedef struct condition_context {
    const gt_case *spec;
    device_limits device;
} condition_context;

/* For race_facts.store_more, whose context is a condition_context. */
gt_status conditions_store(store *db, int64_t outcome_id, const trial *t, const void *context,
                           gt_error *error);

/* Checked candidates as Google benchmarks, sampled by a worker and stored in the database. */
#pragma once

#include "harness/definitions/config/settings.h"
#include "harness/drivers/bench/flags.h"
#include "harness/race/active_set.h"
#include "harness/race/first_correct.h"
#include "harness/store/record.h"

typedef struct suite_case suite_case;

typedef struct suite {
    const bench_flags *flags;
    session *worker;
    recorder *recorder; /* with its run begun */
    suite_case **cases;
    size_t count;

    suite_case *current; /* the case that the worker has */
    race_rules rules;
    active_set alive; /* its plans */
    gt_status status; /* after a failure of the harness's, no benchmark runs */
    gt_error error;
} suite;

/* Adds the candidates of `named` that the filter selects. */
gt_status suite_add(suite *s, const sweep_case *item, const settings *chosen,
                    const space_list *named, gt_error *error);

bool suite_is_empty(const suite *s);

/* Checks them all, and runs those that pass. Gives GT_WRONG if a case is left with none. */
gt_status suite_run(suite *s, gt_error *error);

void suite_clear(suite *s);

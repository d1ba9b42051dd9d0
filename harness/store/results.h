/* The database's current results, in memory, for everything that shows or uses them. */
#pragma once

#include "harness/library/core/hash.h"
#include "harness/results/outcome.h"
#include "harness/store/store.h"

#include <gputune/registry.h>
#include <stddef.h>

/* What has changed since an outcome was measured. */
typedef enum staleness {
    CURRENT,
    STALE_GONE,
    STALE_ENVIRONMENT,
    STALE_OPERATION,
    STALE_CODE,
    STALENESSES
} staleness;

/* Text is never NULL, and a missing number is NaN. */
typedef struct result {
    char *name; /* "variant:params" */
    char *variant, *kind, *params, *status, *reason;
    char *metrics;    /* "iterations=313" */
    char *conditions; /* see drivers/sweep/conditions.h; "" if it may run at any size */
    double score_s, prepare_s, run_s, ci_low_s, ci_high_s, error, tolerance, peak_device_bytes,
        peak_host_bytes;
    double passes; /* of an iterative method: how many times it does the case's flops and bytes */
    int samples;
    int64_t run_id, outcome_id, seed;
    double limit_s;    /* at which it was stopped */
    digest code;       /* its variant's revision, or the start of a longer one */
    digest scheduling; /* of its run's thread settings */
    cause cause;
    staleness staleness;
    unsigned flags; /* its variant's */
    bool ok, winner, tied, exhaustive;
} result;

typedef struct named_value {
    char *name, *text;
    double number;
    gt_match rule;
    bool is_file;
} named_value;

typedef struct named_values {
    named_value *items;
    size_t count;
} named_values;

typedef struct case_results {
    int64_t id;
    char *op, *name, *key, *label, *arguments;
    char *described_axes; /* see axes.h */
    double flops, bytes;
    named_values axes, features;
    result *rows; /* the winner, then the rest by score, then those with none */
    size_t count;
    result *stale_rows; /* which do not compete */
    size_t stale;
} case_results;

typedef struct device_results {
    int64_t id, run_id;
    char *name, *swept_at;
    bool is_gpu;
    named_values facts, ceilings; /* of its latest sweep */
    case_results *cases;          /* by operation, and then by their axes */
    size_t count;
} device_results;

typedef struct all_results {
    device_results *devices;
    size_t count;
} all_results;

/* Each `out` starts zeroed, and needs clearing even after a failure. A case never swept has no
 * rows. */
gt_status results_of_case(store *db, const char *device, const char *key, case_results *out,
                          gt_error *error);
gt_status results_load(const char *path, all_results *out, gt_error *error);

/* results_load, in a transaction of the caller's. It can take the cases that were only profiled. */
gt_status results_read(store *db, bool with_profiled, all_results *out, gt_error *error);

/* The devices that have been swept, without their facts or cases. */
gt_status results_devices(store *db, all_results *out, gt_error *error);

/* A whole name wins over a part of one. With a NULL `model`, the only GPU wins over CPUs. `mend`
 * says how the user names one. */
gt_status results_choose_device(const all_results *all, const char *model, const char *mend,
                                const device_results **out, gt_error *error);

/* The rows of a statement that gives a name, a text and a number for one id. */
gt_status results_values(store *db, const char *statement, int64_t id, named_values *out,
                         gt_error *error);

void named_values_clear(named_values *values);
void case_results_clear(case_results *results);
void all_results_clear(all_results *results);

/* Each gives NULL if there is none. */
const result *results_winner(const case_results *results);
const result *results_best_of_kind(const case_results *results, const char *kind);
const result *results_named(const case_results *results, const char *name);
const result *results_stale_named(const case_results *results, const char *name);
const named_value *values_named(const named_values *values, const char *name);

/* Whether the row is ok, and no candidate of its variant comes before it. */
bool results_leads_variant(const case_results *results, const result *row);

/* One of the row's metrics, or NaN. */
double result_metric(const result *row, const char *name);

/* Ok, with no flaw. */
static inline bool result_is_sound(const result *row) {
    return row->ok && !cause_is_flaw(row->cause);
}

/* Whether a table may name it: it is sound, and its variant may be dispatched. */
bool result_is_dispatched(const result *row);

/* The first such row, which a table has in the winner's place, even if the winner is gone or has
 * failed since. NULL if there is none, or if a stale one was faster and must be measured again. */
const result *results_pick(const case_results *results);

/* The speed-up of `row` over the best of a kind, or NaN. `row` may be NULL. */
double results_speedup(const case_results *results, const result *row, const char *kind);

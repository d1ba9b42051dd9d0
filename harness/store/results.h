/* The database's current results, in memory, for everything that shows or uses them. */
#ifndef HARNESS_STORE_RESULTS_H
#define HARNESS_STORE_RESULTS_H

#include "harness/store/store.h"

#include <stddef.h>

/* Text is never NULL, and a missing number is NaN. */
typedef struct result {
    char *name; /* "variant:params" */
    char *variant, *kind, *params, *status, *reason;
    char *metrics; /* "iterations=313" */
    double score_s, prepare_s, run_s, ci_low_s, ci_high_s, error, tolerance, peak_device_bytes;
    int samples;
    int64_t seed; /* this and the time-out are its race's */
    double timeout_s;
    bool ok, winner, tied, lacked_memory;
} result;

typedef struct named_value {
    char *name, *text;
    double number;
    bool is_file;
} named_value;

typedef struct named_values {
    named_value *items;
    size_t count;
} named_values;

typedef struct case_results {
    char *op, *name, *key, *label, *arguments;
    named_values axes, features;
    result *rows; /* the winner, then the rest by score, then those with none */
    size_t count;
    size_t stale; /* outcomes left out, because the code or the software has changed since */
} case_results;

typedef struct device_results {
    int64_t id, run_id;
    char *name, *swept_at;
    bool is_gpu;
    named_values facts, ceilings; /* of its latest sweep */
    case_results *cases;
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
void case_results_clear(case_results *results);
void all_results_clear(all_results *results);

/* Each gives NULL if there is none. */
const result *results_winner(const case_results *results);
const result *results_best_of_kind(const case_results *results, const char *kind);
const result *results_named(const case_results *results, const char *name);
const named_value *values_named(const named_values *values, const char *name);

/* Whether the row is ok, and no candidate of its variant comes before it. */
bool results_leads_variant(const case_results *results, const result *row);

/* The winner's speed-up over the best of a kind, or NaN. */
double results_speedup(const case_results *results, const char *kind);

#endif

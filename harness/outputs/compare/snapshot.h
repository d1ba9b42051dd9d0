/* The old or the new results of a comparison: a device's current results, or one run's. */
#pragma once

#include "harness/results/estimate.h"
#include "harness/store/results.h"

#include <stdio.h>

/* A candidate's outcome on a case. Text is never NULL, and a missing number is NaN. */
typedef struct reading {
    char *key, *label, *name, *reason, *code;
    outcome status;
    cause cause;
    estimate score;
    double limit_s; /* at which it was stopped */
    double host_share, host_pace_s;
    bool on_cpu, winner;
} reading;

typedef struct snapshot {
    const char *source;
    char *device, *date;
    int64_t run; /* 0 for the current results */
    named_values facts;
    reading *rows; /* in order of key, then name */
    size_t count;
} snapshot;

/* `source` is FILE, FILE:RUN or FILE:MODEL. `out` starts zeroed, and needs clearing even after a
 * failure. */
gt_status snapshot_load(const char *source, snapshot *out, gt_error *error);
void snapshot_clear(snapshot *s);

/* For free(): the FILE of a source. */
char *snapshot_path(const char *source);

gt_status snapshot_write_runs(FILE *file, const char *path, gt_error *error);

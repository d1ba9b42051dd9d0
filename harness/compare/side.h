/* What a comparison has on one side: a device's current results, or one run's. */
#ifndef HARNESS_COMPARE_SIDE_H
#define HARNESS_COMPARE_SIDE_H

#include "harness/race/estimate.h"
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

typedef struct side {
    const char *source;
    char *device, *date;
    int64_t run; /* 0 for the current results */
    named_values facts;
    reading *rows; /* in order of key, then name */
    size_t count;
} side;

/* `source` is FILE, FILE:RUN or FILE:MODEL. `out` starts zeroed, and needs clearing even after a
 * failure. */
gt_status side_load(const char *source, side *out, gt_error *error);
void side_clear(side *s);

/* For free(): the FILE of a source. */
char *side_path(const char *source);

gt_status side_write_runs(FILE *file, const char *path, gt_error *error);

#endif

/* Finds the fastest candidates of one operation and dtype, at one size after another. */
#pragma once

#include "harness/util/alloc.h"
#include "harness/worker/gpu.h"
#include "tests/benchmarks/scan/findings.h"

#include <gputune/gputune.h>

/* What every contest shares. It lasts as long as the program. */
typedef struct venue {
    const gpu *card;
    gt_registry *registry;
    gt_table *table;
    bool is_exhaustive;
    strings names; /* of candidates, for `times` to point to */
} venue;

gt_status venue_open(venue *out, const gpu *card, gt_error *error);

typedef struct contest {
    venue *venue;
    gt_case *spec;
    struct entrant *entrants;
    size_t count;
} contest;

/* It needs closing even if it failed to open. */
gt_status contest_open(contest *out, venue *at, const char *op, const char *dtype, gt_error *error);
void contest_close(contest *c);

/* `n` must not fall from one call to the next, since earlier times rule candidates out. */
gt_status contest_hold(contest *c, int n, int64_t batch, times *out, gt_error *error);

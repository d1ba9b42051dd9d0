/* The small languages of a command line and a config: lists, ranges, durations and counts. */
#pragma once

#include "harness/util/alloc.h"

#include <gputune/case.h>

enum { MOST_CASES = 100000 };

/* Adds the items of "a, b, c". Spaces around an item go, and so do quotes, which can protect a
 * comma. */
gt_status values_split(const char *text, strings *out, gt_error *error);

/* Adds the values of "16,32", "8..128:+8" or "1..4096:x4". A range includes its end if a step lands
 * on it. */
gt_status values_expand(const gt_axis *axis, const char *text, strings *out, gt_error *error);

/* "250ms", "90s", "2m", "1h", or a bare number of seconds. */
gt_status values_duration(const char *what, const char *text, double *seconds, gt_error *error);

gt_status values_whole(const char *what, const char *text, int64_t most, int64_t *out,
                       gt_error *error);

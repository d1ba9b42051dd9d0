/* The small languages of a command line and a config: lists, ranges, durations and counts. */
#pragma once

#include "harness/definitions/language/lists.h"
#include "harness/util/alloc.h"

/* list_split and list_expand, for the program's lists. */
gt_status values_split(const char *text, strings *out, gt_error *error);
gt_status values_expand(const gt_axis *axis, const char *text, strings *out, gt_error *error);

/* "250ms", "90s", "2m", "1h", or a bare number of seconds. */
gt_status values_duration(const char *what, const char *text, double *seconds, gt_error *error);

gt_status values_whole(const char *what, const char *text, int64_t most, int64_t *out,
                       gt_error *error);

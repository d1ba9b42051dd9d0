/* An axis's value as numbers, for lookups that have no time to read text. */
#pragma once

#include <gputune/op.h>

typedef struct axis_value {
    double number; /* NaN if it is none */
    int choice;    /* its index among the axis's choices, or -1 */
} axis_value;

/* `text` may be NULL. */
axis_value axis_value_of(const gt_axis *axis, const char *text);

/* `index` is as for gt_case_axis. */
axis_value case_value_at(const gt_case *spec, int index);

/* For pattern=same: tells a direct solver whether its analysis of the last matrix still holds. */
#pragma once

#include "variants/solve/precondition/preconditioner.h"

typedef struct kept_pattern {
    int32_t *last, *next; /* row starts and then columns; NULL where nothing is kept */
    bool is_analysed;     /* the solver sets it, once its analysis of `last` is whole */
} kept_pattern;

/* For `create`. */
gt_status pattern_create(const preconditioner *m, kept_pattern *out, gt_error *error);

/* For `prepare`. Clears is_analysed, unless the matrix has the pattern that it had. */
gt_status pattern_compare(const preconditioner *m, kept_pattern *kept, gt_error *error);

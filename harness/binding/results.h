/* Results as JSON for Python. */
#pragma once

#include "harness/store/results.h"

#include <jansson.h>

/* {"op", "label", "axes", "rows"}, with the winner's row first. NULL if memory runs out. */
json_t *case_as_json(const case_results *results);

/* Takes over `value`, which may be NULL. `*out` is for binding_free. */
gt_status hand_over_json(json_t *value, char **out, gt_error *error);

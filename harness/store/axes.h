/* A case's axes as the database holds them: their values, and a description that lets a table be
 * written without the operation at hand. */
#pragma once

#include "harness/store/results.h"

#include <jansson.h>

/* An unsettled case with the stored values. Files are left out: only their names are stored. */
gt_status axes_to_case(const gt_op *op, const named_values *axes, gt_case **out, gt_error *error);

/* An array with an object for each axis: the "name", "type", "match", "min", "max", "choices" and
 * "preset" of its gt_axis, and the "default" that it takes beside the case's other values. Those
 * last two are "" for none. */
gt_status axes_describe(const gt_case *spec, json_t **out, gt_error *error);

/* The same for one of a device's cases. A database of version 1 has no descriptions, so there it
 * comes from `registry`, or failing that from what the operation's cases show. */
gt_status axes_recall(const gt_registry *registry, const device_results *device,
                      const case_results *of, json_t **out, gt_error *error);

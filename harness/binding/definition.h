/* Makes an operation, its variants and one case from JSON:
 *
 *   {"op", "revision", "description", "on_device", "cache",
 *    "axes": {NAME: a number or a word},
 *    "libraries": {NAME: VERSION},
 *    "variants": [{"name", "revision", "description", "is_baseline",
 *                  "params": {NAME: [VALUE...]},
 *                  "listed": null for every combination, or [[an index for each parameter]...]}]}
 *
 * The operation has no operands, and the callbacks are the caller's. */
#pragma once

#include "harness/definitions/cases/cases.h"

typedef struct definition {
    /* For a race the caller sets these. It zeroes the rest. The context becomes the operation's. */
    gt_step *run;
    gt_status (*check)(const gt_problem *problem, const void *reference, const gt_operand *operands,
                       gt_verdict *verdict, gt_error *error);
    void *context;

    json_t *request; /* which the rest points into */
    gt_registry *registry;
    group group;
    cases cases; /* there is one */
} definition;

/* It needs clearing even after a failure. */
gt_status definition_read(definition *d, const char *request, gt_error *error);
void definition_clear(definition *d);

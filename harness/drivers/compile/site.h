/* A case on a machine, with all that it takes to bind a config's candidates outside the worker. */
#pragma once

#include "harness/definitions/variants/instance.h"

typedef struct case_site {
    const gt_case *spec;
    device_limits device;
    gt_operand layouts[GT_MAX_OPERANDS];
} case_site;

gt_status site_open(const gt_case *spec, const environment *machine, case_site *out,
                    gt_error *error);

static inline gt_status site_bind(const case_site *at, const gt_candidate *candidate, instance *out,
                                  gt_error *error) {
    return instance_bind(out, candidate, at->spec, at->layouts, at->device, error);
}

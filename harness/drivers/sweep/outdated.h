/* Finds the plugins' variants whose run-time kernels have been edited since they were measured. */
#pragma once

#include "harness/definitions/cases/cases.h"
#include "harness/race/steps.h"
#include "harness/store/record.h"

/* Only a variant's own code knows where its source comes from. So the worker makes its plans again,
 * on the smallest stored cases, and what they compile is held against what they compiled then. If
 * that differs, the variant's outcomes become stale. Call it after record_machine. */
gt_status outdated_mark(const recorder *to, const gt_registry *registry, const cases *swept,
                        const step_context *on, gt_error *error);

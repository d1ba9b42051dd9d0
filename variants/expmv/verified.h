/* A run of Taylor steps that gives y only if it meets the tolerance. A small norm settles that,
 * unless y is much smaller than v. Otherwise y is computed again, and the two are compared. */
#pragma once

#include "variants/expm/sparse/stepping.h"
#include "variants/expmv/expmv.h"

typedef struct verified_steps {
    gt_plan *plan;
    stepping stepping;
    void *repeated;  /* the second y */
    void *copies[2]; /* of both, on the host, where they are on the device */
} verified_steps;

/* A variant's way to take the steps of a schedule from v to y. */
typedef gt_status step_taker(gt_plan *plan, const taylor_schedule *schedule, const void *v, void *y,
                             action_outcome *out, gt_error *error);

gt_status verified_steps_create(gt_plan *plan, const gt_operand *operands, verified_steps *out,
                                gt_error *error);

/* Declines a norm that would take too long, or at which rounding would miss the tolerance. */
gt_status verified_steps_prepare(verified_steps *s, const gt_operand *operands, gt_error *error);

gt_status verified_steps_run(const verified_steps *s, step_taker *take_steps,
                             const gt_operand *operands, gt_error *error);

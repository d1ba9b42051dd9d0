/* Whether Taylor steps will give a whole exponential to the tolerance, learnt before they are
 * taken. A small norm settles it. Otherwise a few random columns go through the steps on the host,
 * more than once, and the results are compared. */
#pragma once

#include "variants/expm/sparse/stepping.h"
#include "variants/expm/sparse/strip.h"

typedef struct dry_run {
    strip *strips;
    kernel_csr on_host; /* room for a matrix that is on the device */
} dry_run;

gt_status dry_run_create(gt_plan *plan, const gt_operand *a, dry_run *out, gt_error *error);

/* Declines unless the schedule, in arithmetic with that roundoff, meets the tolerance. */
gt_status dry_run_run(const gt_plan *plan, const dry_run *r, kernel_csr a, int64_t nonzeros,
                      const stepping *s, double roundoff, gt_error *error);

/* Whether Taylor steps will give a whole exponential to the tolerance, learnt before they are
 * taken. A small norm settles it. Otherwise a few random columns go through the steps on the host,
 * more than once, and the results are compared. */
#ifndef VARIANTS_EXPM_SPARSE_REHEARSAL_H
#define VARIANTS_EXPM_SPARSE_REHEARSAL_H

#include "variants/expm/sparse/stepping.h"
#include "variants/expm/sparse/strip.h"

typedef struct rehearsal {
    strip *strips;
    kernel_csr on_host; /* room for a matrix that is on the device */
} rehearsal;

gt_status rehearsal_create(gt_plan *plan, const gt_operand *a, rehearsal *out, gt_error *error);

/* Declines unless the schedule, in arithmetic with that roundoff, meets the tolerance. */
gt_status rehearsal_run(const gt_plan *plan, const rehearsal *r, kernel_csr a, int64_t nonzeros,
                        const stepping *s, double roundoff, gt_error *error);

#endif

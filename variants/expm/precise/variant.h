/* The steps that precise-cpu has for both operations. */
#pragma once

#include "variants/expm/expm.h"
#include "variants/expm/precise/precise.h"

typedef struct precise_state {
    precise_job job;
    long double *x;
} precise_state;

/* `columns` is as in precise_job. */
gt_status precise_create(gt_plan *plan, const gt_operand *a, int columns, precise_state *s,
                         gt_error *error);

/* With any vector already in the state's x. */
gt_status precise_run(const gt_plan *plan, precise_state *s, const gt_operand *a,
                      const gt_operand *result, const gt_operand *info, gt_error *error);

/* inverse: X_i = A_i^-1, with a status for each member (see kernels/dense/singular.h). */
#pragma once

#include "variants/common/batch.h"

enum { INVERSE_A, INVERSE_X, INVERSE_STATUS };

static inline gt_status inverse_needs_hpd(const gt_plan *plan, gt_error *error) {
    return gt_case_is(gt_plan_case(plan), "structure", "hpd")
               ? GT_OK
               : GT_FAIL(error, GT_DECLINED, "Cholesky needs structure=hpd");
}

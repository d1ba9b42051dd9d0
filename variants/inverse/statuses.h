/* The last step of every inverse that is made of library calls. */
#pragma once

#include "kernels/dense/statuses.h"
#include "variants/common/device.h"
#include "variants/common/rescue.h"
#include "variants/inverse/inverse.h"

/* The statuses arrive holding the library's info. */
static inline gt_status inverse_finish(const gt_plan *plan, const device_rescue *rescue,
                                       const gt_operand *operands, gt_error *error) {
    GT_TRY_CUDA(inverse_statuses_launch(dense_shape_of(batch_of(operands)),
                                        member(&operands[INVERSE_A], 0),
                                        member(&operands[INVERSE_X], 0),
                                        member(&operands[INVERSE_STATUS], 0), gt_plan_stream(plan)),
                error);
    return rescue_run(plan, rescue, operands, error);
}

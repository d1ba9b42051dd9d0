/* What a program's own operands say about its case. */
#pragma once

#include <gputune/op.h>
#include <gputune/plan.h>

/* Sets `data` and whatever the operation observes, and settles the case. */
gt_status observe_operands(gt_case *spec, const gt_operand *operands, gt_stream stream,
                           gt_metrics *features, gt_error *error);

/* Refuses a fixed input in CSR on the host whose indices are out of range or of order. One that is
 * unlike its layout is left for the plan to refuse. */
gt_status check_host_patterns(const gt_op *op, const gt_operand *layouts,
                              const gt_operand *operands, gt_error *error);

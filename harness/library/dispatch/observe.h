/* What a program's own operands say about its case. */
#pragma once

#include <gputune/op.h>
#include <gputune/plan.h>

/* Sets `data` and whatever the operation observes, and settles the case. */
gt_status observe_operands(gt_case *spec, const gt_operand *operands, gt_stream stream,
                           gt_metrics *features, gt_error *error);

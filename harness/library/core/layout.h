/* Checks the shapes and types of the operands that a program gives. */
#pragma once

#include <gputune/op.h>

gt_status check_dtype(const gt_operand *operand, const char *name, gt_error *error);

/* Refuses operands that do not make an instance of the operation. Gives their layouts in `home`,
 * with no pointers. */
gt_status layouts_of(const gt_op *op, const gt_operand *operands, gt_home home, gt_operand *out,
                     gt_error *error);

static inline bool role_is_read(gt_role role) { return role != GT_OUTPUT; }
static inline bool role_is_written(gt_role role) {
    return role == GT_OUTPUT || role == GT_IN_PLACE;
}

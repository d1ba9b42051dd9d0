/* Checks the shapes and types of the operands that a program gives. */
#pragma once

#include <gputune/op.h>

gt_status check_dtype(const gt_operand *operand, const char *name, gt_error *error);

/* Refuses operands that do not make an instance of the operation. Gives their layouts in `home`,
 * with no pointers. `out` has room for GT_MAX_OPERANDS. */
gt_status layouts_of(const gt_case *spec, const gt_operand *operands, gt_home home, gt_operand *out,
                     gt_error *error);

/* The number of problems in a stack (see gt_op.is_stacked), or 0 if the operands are not one. */
int64_t stack_height(const gt_case *spec, const gt_operand *operands);

/* Narrows the operands of a stack to one of its problems. Null pointers stay so. */
void stack_select(const gt_case *spec, int64_t problem, gt_operand *operands);

static inline bool role_is_read(gt_role role) { return role != GT_OUTPUT; }
static inline bool role_is_written(gt_role role) {
    return role == GT_OUTPUT || role == GT_IN_PLACE;
}

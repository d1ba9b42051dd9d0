#ifndef VARIANTS_SOLVE_CHECK_H
#define VARIANTS_SOLVE_CHECK_H

#include <gputune/op.h>

gt_status solve_check(const gt_problem *problem, const void *reference, const gt_operand *operands,
                      gt_verdict *verdict, gt_error *error);

#endif

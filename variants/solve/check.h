#pragma once

#include <gputune/op.h>

/* Opens the case's error meter. There is no reference of a round's own. */
gt_status solve_reference(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                          int round, void **out, gt_error *error);

gt_status solve_check(const gt_problem *problem, const void *reference, const gt_operand *operands,
                      gt_verdict *verdict, gt_error *error);

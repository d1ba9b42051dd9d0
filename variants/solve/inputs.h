/* Where solve's matrix and right-hand side come from: a generator or a file. */
#ifndef VARIANTS_SOLVE_INPUTS_H
#define VARIANTS_SOLVE_INPUTS_H

#include <gputune/op.h>

gt_status solve_describe(gt_problem *problem, gt_error *error);
void solve_release(gt_problem *problem);
gt_status solve_fill(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                     int round, gt_error *error);

#endif

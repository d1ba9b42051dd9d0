/* Where solve's matrix and right-hand side come from: a generator or a file. */
#ifndef VARIANTS_SOLVE_INPUTS_H
#define VARIANTS_SOLVE_INPUTS_H

#include <gputune/op.h>

/* True for the rod, and where b is A times ones. */
bool solution_is_known(const gt_case *spec);

gt_status solve_describe(gt_problem *problem, gt_error *error);
gt_status solve_observe(gt_case *spec, const gt_operand *operands, gt_metrics *features,
                        gt_error *error);
void solve_release(gt_problem *problem);
gt_status solve_fill(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                     int round, gt_error *error);

/* The solution in FP64, or NULL where it is not known. */
gt_status solve_reference(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                          int round, void **out, gt_error *error);

#endif

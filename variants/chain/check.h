#pragma once

#include <gputune/op.h>

double chain_reference_bytes(const gt_operand *a);
gt_status chain_reference(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                          int round, void **out, gt_error *error);
gt_status chain_check(const gt_problem *problem, const void *reference, const gt_operand *operands,
                      gt_verdict *verdict, gt_error *error);

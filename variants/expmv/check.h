#pragma once

#include <gputune/op.h>

double expmv_reference_bytes(int64_t n);
gt_status expmv_reference(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                          int round, void **out, gt_error *error);
gt_status expmv_check(const gt_problem *problem, const void *reference, const gt_operand *operands,
                      gt_verdict *verdict, gt_error *error);

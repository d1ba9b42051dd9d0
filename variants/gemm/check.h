#pragma once

#include <gputune/op.h>

double gemm_reference_bytes(const gt_operand *a);
gt_status gemm_reference(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                         int round, void **out, gt_error *error);
gt_status gemm_check(const gt_problem *problem, const void *reference, const gt_operand *operands,
                     gt_verdict *verdict, gt_error *error);

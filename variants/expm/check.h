#pragma once

#include <gputune/op.h>

double expm_reference_bytes(int64_t n, int64_t nonzeros);
gt_status expm_reference(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                         int round, void **out, gt_error *error);
gt_status expm_check(const gt_problem *problem, const void *reference, const gt_operand *operands,
                     gt_verdict *verdict, gt_error *error);

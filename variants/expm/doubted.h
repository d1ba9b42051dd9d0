/* The members that the fused kernel could not vouch for. They go to the host and are computed in
 * double-double, which also finds why one has no answer. The rest of the batch keeps its results.
 */
#pragma once

#include "variants/expm/precise/team.h"
#include "variants/expm/stack.h"

typedef struct doubted_members {
    precise_team team;
    gt_operand held[EXPM_OPERANDS]; /* room on the host for some members at a time */
    int32_t *info;                  /* a copy of the whole batch's */
} doubted_members;

gt_status doubted_create(gt_plan *plan, const gt_operand *operands, doubted_members *out,
                         gt_error *error);

/* The operands are dense, and on the device as the kernel left them. */
gt_status doubted_recompute(const doubted_members *doubted, const gt_operand *operands,
                            gt_error *error);

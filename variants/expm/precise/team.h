/* Double-double exponentials of a batch on the host, whose members are shared among threads. */
#pragma once

#include "variants/expm/precise/variant.h"

typedef struct precise_team {
    const gt_plan *plan;
    int threads;
    precise_state *states;
} precise_team;

gt_status precise_team_create(gt_plan *plan, const gt_operand *operands, precise_team *out,
                              gt_error *error);

/* The batch may be another than that of the creation. `numbers` are as in member_loop. */
gt_status precise_team_run(const precise_team *team, const gt_operand *operands,
                           const int64_t *numbers, gt_error *error);

#include "variants/expm/precise/team.h"

#include "variants/expm/stack.h"

gt_status precise_team_create(gt_plan *plan, const gt_operand *operands, precise_team *out,
                              gt_error *error) {
    gt_operand one[EXPM_OPERANDS];
    select_member(operands, 0, one);
    *out = (precise_team){.plan = plan, .threads = threads_for_members(operands)};
    GT_TRY(host_alloc(plan, (size_t)out->threads * sizeof *out->states, &out->states, error));
    for (int i = 0; i < out->threads; i++)
        GT_TRY(precise_create(plan, &one[EXPM_A], 0, &out->states[i], error));
    return GT_OK;
}

static gt_status step(const void *context, const gt_operand *one, int64_t i, int thread,
                      gt_error *error) {
    (void)i;
    const precise_team *team = context;
    return precise_run(team->plan, &team->states[thread], &one[EXPM_A], &one[EXPM_P],
                       &one[EXPM_INFO], error);
}

gt_status precise_team_run(const precise_team *team, const gt_operand *operands,
                           const int64_t *numbers, gt_error *error) {
    return for_each_member(operands, (member_loop){step, team, team->threads, .numbers = numbers},
                           error);
}

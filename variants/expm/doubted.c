#include "variants/expm/doubted.h"

#include "kernels/exponential/fused.h"

enum { MOST_HELD = 64 };

/* Of `count` members like those of `operands`, on the host. */
static void lay_out_some(const gt_operand *operands, int64_t count, gt_operand *out) {
    const int64_t n = member_rows(operands), shape[] = {count, n, n};
    const int rank = operands[EXPM_A].rank;
    lay_out_operands(gt_dense(operands[EXPM_A].dtype, GT_HOST, rank, shape + 3 - rank, NULL), out);
}

gt_status doubted_create(gt_plan *plan, const gt_operand *operands, doubted_members *out,
                         gt_error *error) {
    const int64_t count = member_count(operands);
    lay_out_some(operands, count < MOST_HELD ? count : MOST_HELD, out->held);
    GT_TRY(precise_team_create(plan, out->held, &out->team, error));
    for (gt_operand *held = out->held; held < out->held + EXPM_OPERANDS; held++)
        GT_TRY(host_alloc(plan, gt_operand_bytes(held), &held->data[GT_VALUES], error));
    return host_alloc(plan, gt_operand_bytes(&operands[EXPM_INFO]), &out->info, error);
}

static gt_status copy_member(const gt_operand *to, int64_t to_member, const gt_operand *from,
                             int64_t from_member, int operand, cudaStream_t stream,
                             gt_error *error) {
    gt_operand target[EXPM_OPERANDS], source[EXPM_OPERANDS];
    select_member(to, to_member, target);
    select_member(from, from_member, source);
    GT_TRY_CUDA(cudaMemcpyAsync(target[operand].data[GT_VALUES], source[operand].data[GT_VALUES],
                                gt_operand_bytes(&source[operand]), cudaMemcpyDefault, stream),
                error);
    return GT_OK;
}

static gt_status recompute_some(const doubted_members *doubted, const gt_operand *operands,
                                const int64_t *members, int count, gt_error *error) {
    cudaStream_t stream = gt_plan_stream(doubted->team.plan);
    gt_operand held[EXPM_OPERANDS];
    lay_out_some(operands, count, held);
    for (int i = 0; i < EXPM_OPERANDS; i++)
        held[i].data[GT_VALUES] = doubted->held[i].data[GT_VALUES];

    for (int i = 0; i < count; i++)
        GT_TRY(copy_member(held, i, operands, members[i], EXPM_A, stream, error));
    GT_TRY_CUDA(cudaStreamSynchronize(stream), error);
    GT_TRY(precise_team_run(&doubted->team, held, members, error));
    for (int i = 0; i < count; i++) {
        GT_TRY(copy_member(operands, members[i], held, i, EXPM_P, stream, error));
        GT_TRY(copy_member(operands, members[i], held, i, EXPM_INFO, stream, error));
    }
    GT_TRY_CUDA(cudaStreamSynchronize(stream), error);
    return GT_OK;
}

gt_status doubted_recompute(const doubted_members *doubted, const gt_operand *operands,
                            gt_error *error) {
    const gt_operand *info = &operands[EXPM_INFO];
    const int64_t total = member_count(operands);
    GT_TRY(device_read(doubted->team.plan, doubted->info, info->data[GT_VALUES],
                       gt_operand_bytes(info), error));
    for (int64_t next = 0; next < total;) {
        int64_t members[MOST_HELD];
        int count = 0;
        for (; next < total && count < MOST_HELD; next++)
            if (doubted->info[next * EXP_INFO_SIZE + EXP_PRODUCTS] == FUSED_DOUBTED)
                members[count++] = next;
        if (count) GT_TRY(recompute_some(doubted, operands, members, count, error));
    }
    return GT_OK;
}

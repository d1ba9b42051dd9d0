#include "variants/expm/stack.h"

#include "variants/common/openblas.h"

#include <omp.h>
#include <string.h>

enum { LARGEST_FOR_ONE_THREAD = 128 };

void lay_out_operands(gt_operand a, gt_operand out[EXPM_OPERANDS]) {
    out[EXPM_A] = a;
    out[EXPM_P] = gt_dense(a.dtype, a.home, a.rank, a.shape, NULL);
    out[EXPM_INFO] =
        is_stack(out) ? gt_dense(GT_I32, GT_HOST, 2, (int64_t[]){a.shape[0], EXP_INFO_SIZE}, NULL)
                      : effort_layout();
}

void select_member(const gt_operand *operands, int64_t i, gt_operand out[EXPM_OPERANDS]) {
    memcpy(out, operands, EXPM_OPERANDS * sizeof *out);
    for (int at = 0; at < EXPM_OPERANDS && is_stack(operands); at++) {
        const gt_operand *all = &operands[at];
        out[at] = gt_dense(all->dtype, all->home, all->rank - 1, all->shape + 1,
                           all->data[GT_VALUES] ? member(all, i) : NULL);
    }
}

int threads_for_members(const gt_operand *operands) {
    const int64_t count = member_count(operands), threads = omp_get_max_threads();
    if (member_rows(operands) > LARGEST_FOR_ONE_THREAD) return 1;
    return (int)(count < threads ? count : threads);
}

typedef struct first_failure {
    _Atomic int64_t member;
    gt_status status;
    gt_error *error;
} first_failure;

typedef struct loop_state {
    const gt_operand *operands;
    const member_loop *loop;
    first_failure *failure;
} loop_state;

static void take_member(const void *context, int64_t i, int thread) {
    const loop_state *state = context;
    first_failure *failure = state->failure;
    if (i > failure->member) return;
    gt_operand one[EXPM_OPERANDS];
    gt_error why;
    select_member(state->operands, i, one);
    const gt_status status = state->loop->step(state->loop->context, one, i, thread, &why);
    if (status == GT_OK) return;
#pragma omp critical
    if (i < failure->member) {
        failure->member = i;
        failure->status = GT_FAIL(failure->error, status, "%s", why.message);
    }
}

gt_status for_each_member(const gt_operand *operands, member_loop loop, gt_error *error) {
    first_failure failure = {INT64_MAX, GT_OK, error};
    openblas_for_members(member_count(operands), loop.threads, take_member,
                         &(loop_state){operands, &loop, &failure});
    if (failure.status == GT_OK || !is_stack(operands)) return failure.status;
    const int64_t number = loop.numbers ? loop.numbers[failure.member] : failure.member;
    return GT_CONTEXT(error, failure.status, "%s %" PRId64, loop.are_pages ? "page" : "member",
                      number + loop.are_pages);
}

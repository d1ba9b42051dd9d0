/* A batch for expm: every operand has one more dimension in front. One matrix may come without it,
 * and counts here as a batch of one. */
#pragma once

#include "variants/expm/expm.h"

enum { EXPM_OPERANDS = EXPM_INFO + 1 };

static inline bool is_stack(const gt_operand *operands) { return operands[EXPM_A].rank == 3; }

static inline int64_t member_count(const gt_operand *operands) {
    return is_stack(operands) ? operands[EXPM_A].shape[0] : 1;
}

static inline int64_t member_rows(const gt_operand *operands) { return operands[EXPM_A].shape[1]; }

/* The layouts of the three operands, from that of A. */
void lay_out_operands(gt_operand a, gt_operand out[EXPM_OPERANDS]);

/* The operands of member i alone. */
void select_member(const gt_operand *operands, int64_t i, gt_operand out[EXPM_OPERANDS]);

/* How many host threads should share the members. A large member keeps them all busy by itself. */
int threads_for_members(const gt_operand *operands);

/* `one` are the operands of member i. */
typedef gt_status member_step(const void *context, const gt_operand *one, int64_t i, int thread,
                              gt_error *error);

typedef struct member_loop {
    member_step *step;
    const void *context;
    int threads;
    /* Optional, for messages: a member's number where it is not its place in these operands, or
     * that they are MATLAB's pages, which count from 1. */
    const int64_t *numbers;
    bool are_pages;
} member_loop;

/* Gives the status of the first member that fails, with a message that names it. */
gt_status for_each_member(const gt_operand *operands, member_loop loop, gt_error *error);

/* Judges a batch whose members each have a status, and writes its answer. */
#pragma once

#include "variants/common/batch.h"

/* Where the reference puts a member. */
typedef enum standing {
    SOUND,
    NOT_AS_PROMISED, /* it lacks the case's structure: a variant flags it, or else gets it right */
    BORDERLINE, /* singular to working precision, or nearly: rounding decides, and either status is
                   right */
    SINGULAR
} standing;

/* The reference applies singular.h's rules with the round-off multiplied by these. A variant's own
 * estimate is off by much less than the first; by the second, the member is singular beyond doubt.
 */
#define BORDERLINE_MARGIN 8.0
#define SINGULAR_MARGIN 0x1p-20

/* The tolerances are of first order. Close to singular the next order shows, and gets this factor.
 */
enum { BORDERLINE_ALLOWANCE = 16 };

typedef struct member_check {
    const gt_operand *statuses;
    double tolerance;
    standing (*standing_of)(const void *context, int64_t i);
    /* Asked only where there must be an answer. */
    double (*error_of)(const void *context, int64_t i);
    const void *context;
} member_check;

gt_status members_check(const gt_problem *problem, const member_check *check, gt_verdict *verdict,
                        gt_error *error);

/* The answer and the statuses are the last operands. Flagged members are written as NaN, so that
 * they cannot pass for answers. */
OP_CALLBACK(write) members_write;

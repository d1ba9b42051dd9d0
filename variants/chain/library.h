/* What the chains made of library calls share: their workspace, their first step and their last. */
#pragma once

#include "variants/chain/chain.h"
#include "variants/common/cublas_batch.h"
#include "variants/common/rescue.h"

/* A plan's state starts with this. */
typedef struct library_chain {
    cublas_batch batch;
    gt_operand products; /* and then their factors */
    gt_operand w;        /* starts as the conjugate of y */
    const gt_plan *plan;
    device_rescue rescue;
} library_chain;

gt_step library_chain_create;

gt_status library_chain_begin(const library_chain *s, const gt_operand *operands, gt_error *error);

/* Gives the statuses, and z too if asked. */
gt_status library_chain_end(const library_chain *s, const gt_operand *operands, const gt_operand *w,
                            bool with_z, gt_error *error);

/* Begins, then multiplies and factors a whole chunk. The lists of pointers are then to the factors
 * and to `second`. */
gt_status library_chain_factor(const library_chain *s, const gt_operand *operands,
                               const gt_operand *second, gt_error *error);

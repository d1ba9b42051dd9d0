/* A Taylor polynomial whose degree and scaling are chosen beforehand, from the norms of A to A^4
 * and the tolerance, and which Paterson and Stockmeyer's scheme evaluates in degree / 4 + 2
 * products. */
#pragma once

#include "variants/expm/dense/verified.h"

/* The plan's state. Each thread that shares a batch has an algebra. */
typedef struct powers {
    int threads;
    algebra *algebras;
} powers;

gt_status powers_create(gt_plan *plan, const algebra_ops *ops, const gt_operand *operands,
                        int threads, gt_error *error);
gt_step powers_run;

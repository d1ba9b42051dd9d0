/* A and B as our variants read them: k-major, in whole 16-byte words. A factor that is so already
 * stays where it is. Any other is copied, and k is padded with zeros. */
#pragma once

#include "kernels/matmul/repack.h"
#include "variants/matmul/matmul.h"

typedef struct aligned_factors {
    matmul_product given;   /* as the operands have it */
    matmul_product product; /* with aligned factors; `prepare` gives B its pointer */
    void *a_copy, *b_copy;  /* `create` makes the second only if B's layout calls for it */
} aligned_factors;

/* For `create`, once `given` is set. */
gt_status aligned_create(gt_plan *plan, aligned_factors *f, gt_error *error);

/* For `prepare`. */
gt_status aligned_prepare(gt_plan *plan, aligned_factors *f, const gt_operand *operands,
                          gt_error *error);

/* For `run`: queues any copy of A, and gives the product with all its pointers. */
gt_status aligned_product(const gt_plan *plan, const aligned_factors *f, const gt_operand *operands,
                          matmul_product *out, gt_error *error);

/* Whether the factor needs no copy, if its pointer is aligned too. */
bool has_aligned_layout(const matmul_product *given, const matmul_factor *f);

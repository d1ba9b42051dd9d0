/* spmv: y = A x for a real A in CSR. x and y are vectors, or matrices with one in each column. */
#pragma once

#include "kernels/spmv/vectors.h"
#include "variants/common/variant.h"

enum { SPMV_A, SPMV_X, SPMV_Y };

enum { MOST_VECTORS = 1024 };

static inline int vectors_in(const gt_operand *x) { return x->rank == 2 ? (int)x->shape[1] : 1; }

static inline spmv_vectors spmv_vectors_of(const gt_operand *operands) {
    const gt_operand *x = &operands[SPMV_X];
    return (spmv_vectors){.x = x->data[GT_VALUES],
                          .y = operands[SPMV_Y].data[GT_VALUES],
                          .x_rows = (int32_t)x->shape[0],
                          .count = vectors_in(x)};
}

/* solve: A x = b for a sparse real A in CSR. `info` is laid out in kernels/krylov/iteration.h. */
#ifndef VARIANTS_SOLVE_SOLVE_H
#define VARIANTS_SOLVE_SOLVE_H

#include "kernels/krylov/iteration.h"
#include "variants/common/variant.h"

enum { SOLVE_A, SOLVE_B, SOLVE_X, SOLVE_INFO };

static inline gt_operand solve_info_layout(void) {
    return gt_dense(GT_I32, GT_HOST, 1, (int64_t[]){INFO_SIZE}, NULL);
}

#endif

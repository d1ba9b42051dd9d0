/* Our elimination in bands of 16 rows, which puts most of the work on the tensor cores and takes a
 * matrix of any size. */
#include "variants/common/blocked.h"
#include "kernels/dense/inverse_blocked.h"

const gt_variant inverse_blocked = {
    BUILT_IN_VARIANT, .name = "blocked",
    .description = "our blocked Gauss-Jordan elimination with pivoting, on the tensor cores",
    BLOCKED_VARIANT(inverse_blocked_kernel)};

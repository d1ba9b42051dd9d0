/* The fused kernel in bands of 16 rows, with the product and most of the elimination on the tensor
 * cores. It takes a matrix of any size. */
#include "variants/common/blocked.h"
#include "kernels/dense/chain_blocked.h"

const gt_variant chain_blocked = {
    BUILT_IN_VARIANT, .name = "blocked",
    .description = "our fused kernel, with a blocked elimination on the tensor cores",
    BLOCKED_VARIANT(chain_blocked_kernel)};

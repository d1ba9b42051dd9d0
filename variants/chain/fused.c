/* The whole chain as one kernel, so that the product never reaches device memory. It wins on small
 * matrices. */
#include "kernels/dense/chain_fused.h"
#include "variants/common/rescue.h"

const gt_variant chain_fused = {
    BUILT_IN_VARIANT, .name = "fused",
    .description = "our kernel: the product is eliminated in the registers that summed it",
    RESCUED_VARIANT(chain_fused_kernel)};

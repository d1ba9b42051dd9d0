/* The whole chain as one kernel, so that the product never reaches device memory. It wins on small
 * matrices. */
#include "kernels/dense/chain_fused.h"
#include "variants/common/rescue.h"

static bool allows(const gt_candidate *candidate) {
    return tiled_allows(&chain_fused_kernel, candidate);
}

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return rescued_create(&chain_fused_kernel, plan, operands, false, error);
}

const gt_variant chain_fused = {
    BUILT_IN_VARIANT, .name = "fused",
    .description = "our kernel: the product is eliminated in the registers that summed it",
    RESCUED_VARIANT};

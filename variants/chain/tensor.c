/* The fused kernel with its product on the tensor cores, at full precision. It wins on larger
 * matrices, where the product is over half the work. */
#include "kernels/dense/chain_tensor.h"
#include "variants/common/rescue.h"

static bool allows(const gt_candidate *candidate) {
    return tiled_allows(&chain_tensor_kernel, candidate);
}

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return rescued_create(&chain_tensor_kernel, plan, operands, false, error);
}

const gt_variant chain_tensor = {
    BUILT_IN_VARIANT, .name = "tensor",
    .description = "our fused kernel, with the product on the tensor cores", RESCUED_VARIANT};

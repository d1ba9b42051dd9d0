/* The tiled kernel with its arithmetic on the tensor cores, a float split in two to keep its
 * precision. It wins once a matrix is large enough for arithmetic, not memory, to be the limit. */
#include "kernels/dense/gemm_tensor.h"
#include "variants/common/tiled.h"

static bool allows(const gt_candidate *candidate) {
    return tiled_allows(&gemm_tensor_kernel, candidate);
}

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return tiled_create(&gemm_tensor_kernel, plan, operands, error);
}

const gt_variant gemm_tensor = {BUILT_IN_VARIANT, .name = "tensor",
                                .description = "our kernel on the tensor cores, at full precision",
                                TILED_VARIANT};

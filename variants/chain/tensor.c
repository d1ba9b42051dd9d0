/* The fused kernel with its product on the tensor cores, at full precision. It wins on larger
 * matrices, where the product is over half the work. */
#include "kernels/dense/chain_tensor.h"
#include "variants/common/rescue.h"

const gt_variant chain_tensor = {BUILT_IN_VARIANT, .name = "tensor",
                                 .description =
                                     "our fused kernel, with the product on the tensor cores",
                                 RESCUED_VARIANT(chain_tensor_kernel)};

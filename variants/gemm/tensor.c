/* The tiled kernel with its arithmetic on the tensor cores, a float split in two to keep its
 * precision. It wins once a matrix is large enough for arithmetic, not memory, to be the limit. */
#include "kernels/dense/gemm_tensor.h"
#include "variants/common/tiled.h"

const gt_variant gemm_tensor = {BUILT_IN_VARIANT, .name = "tensor",
                                .description = "our kernel on the tensor cores, at full precision",
                                TILED_VARIANT(gemm_tensor_kernel)};

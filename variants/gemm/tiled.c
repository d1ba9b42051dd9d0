/* Our kernel: each thread keeps its share of C in registers, and small matrices share a block. It
 * wins on small matrices, and where the whole job is one short launch. */
#include "variants/common/tiled.h"
#include "kernels/dense/gemm_tiled.h"

const gt_variant gemm_tiled = {BUILT_IN_VARIANT, .name = "tiled",
                               .description = "our kernel, with a tile of C in registers",
                               TILED_VARIANT(gemm_tiled_kernel)};

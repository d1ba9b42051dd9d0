/* Our kernels for small members, which copy them whole as they lie in memory. They win where n
 * fills no tile, or where rows do not start on 16 bytes. */
#include "kernels/dense/gemm/columns.h"
#include "kernels/dense/gemm/whole.h"
#include "variants/gemm/self_sizing.h"

static cudaError_t plan(dense_shape shape, gemm_launch *launch) {
    const cudaError_t answer = gemm_plan_columns(shape, launch);
    return answer == cudaErrorInvalidConfiguration ? gemm_plan_whole(shape, launch) : answer;
}

const gt_variant gemm_packed = {BUILT_IN_VARIANT, .name = "packed",
                                .description = "our kernels for small members, copied whole",
                                SELF_SIZING_VARIANT(plan, "it is for small n")};

/* Our kernels for large members, in which some warps fetch while others keep the tensor cores busy.
 * They win once the batch has work for every multiprocessor. */
#include "kernels/dense/gemm/dmma.h"
#include "kernels/dense/gemm/wgmma.h"
#include "variants/gemm/self_sizing.h"

enum { LEAST_N = 49 }; /* below it, `packed` is as fast or faster */

static cudaError_t plan(dense_shape shape, gemm_launch *launch) {
    if (shape.n < LEAST_N) return cudaErrorInvalidConfiguration;
    return type_is_single(shape.type) ? gemm_plan_wgmma(shape, launch)
                                      : gemm_plan_dmma(shape, launch);
}

const gt_variant gemm_pipelined = {
    BUILT_IN_VARIANT, .name = "pipelined",
    .description = "our kernels for large members on the tensor cores, at full precision",
    SELF_SIZING_VARIANT(plan, "it is for large n")};

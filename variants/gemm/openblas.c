/* OpenBLAS on the CPU. It wins when the data is on the host and the job is smaller than two copies.
 */
#include "variants/common/openblas.h"
#include "variants/gemm/gemm.h"

#include <omp.h>

static void multiply(const void *context, int64_t i, int thread) {
    (void)thread;
    const gt_operand *operands = context;
    openblas_product(batch_of(&operands[GEMM_A]), member(&operands[GEMM_A], i),
                     member(&operands[GEMM_B], i), member(&operands[GEMM_C], i));
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    (void)error;
    openblas_for_members(batch_of(&operands[GEMM_A]).count,
                         param_is(plan, "parallel", "batch") ? omp_get_max_threads() : 1, multiply,
                         operands);
    return GT_OK;
}

const gt_variant gemm_openblas = {
    BUILT_IN_VARIANT,
    .name = "openblas",
    .description = "OpenBLAS with OpenMP",
    .kind = GT_CPU,
    .flags = GT_BLOCKS_HOST,
    .params = PARAMS({"parallel", "what the threads share: the batch, or each matrix",
                      NAMES("batch", "matrix")}),
    .run = run,
};

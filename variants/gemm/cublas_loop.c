/* One cuBLAS call for each matrix: what people write first. It pays a launch for every member, so
 * it keeps up only when the batch is a handful of large matrices. */
#include "variants/common/cublas_product.h"
#include "variants/gemm/gemm.h"

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    (void)operands;
    return cublas_open(plan, gt_plan_stream(plan), gt_plan_state(plan), error);
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    cublasHandle_t *handle = gt_plan_state(plan);
    const batch shape = batch_of(&operands[GEMM_A]);
    for (int64_t i = 0; i < shape.count; i++)
        GT_TRY(cublas_product(*handle, shape, member(&operands[GEMM_A], i),
                              member(&operands[GEMM_B], i), member(&operands[GEMM_C], i), error));
    return GT_OK;
}

const gt_variant gemm_cublas_loop = {
    BUILT_IN_VARIANT,
    .name = "cublas-loop",
    .description = "a cuBLAS call for each matrix",
    .kind = GT_NAIVE,
    .flags = GT_CAPTURABLE,
    .state_size = sizeof(cublasHandle_t),
    .create = create,
    .run = run,
};

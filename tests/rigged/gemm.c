/* An f32 gemm on cuBLAS that is allowed plain TF32, which the check must catch. */
#include "tests/rigged/rigged.h"

#include <cublas_v2.h>

static gt_status destroy(void *handle, gt_error *error) {
    return cublasDestroy(handle) == CUBLAS_STATUS_SUCCESS
               ? GT_OK
               : GT_FAIL(error, GT_FAILED, "cublasDestroy");
}

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    (void)operands;
    cublasHandle_t *handle = gt_plan_state(plan);
    if (cublasCreate(handle) != CUBLAS_STATUS_SUCCESS)
        return GT_FAIL(error, GT_FAILED, "cublasCreate");
    GT_TRY(gt_plan_own(plan, *handle, destroy, error));
    if (cublasSetStream(*handle, gt_plan_stream(plan)) != CUBLAS_STATUS_SUCCESS ||
        cublasSetMathMode(*handle, CUBLAS_TF32_TENSOR_OP_MATH) != CUBLAS_STATUS_SUCCESS)
        return GT_FAIL(error, GT_FAILED, "cannot set up cuBLAS");
    return GT_OK;
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const int n = (int)operands->shape[1], stride = n * n;
    const cublasStatus_t code = cublasSgemmStridedBatched(
        *(cublasHandle_t *)gt_plan_state(plan), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &(float){1},
        operands[1].data[GT_VALUES], n, stride, operands[0].data[GT_VALUES], n, stride, &(float){0},
        operands[2].data[GT_VALUES], n, stride, (int)operands->shape[0]);
    return code == CUBLAS_STATUS_SUCCESS ? GT_OK
                                         : GT_FAIL(error, GT_FAILED, "cublasSgemmStridedBatched");
}

const gt_variant rigged_gemm_variants[] = {
    {.name = "tf32",
     .kind = GT_VENDOR,
     .state_size = sizeof(cublasHandle_t),
     .create = create,
     .run = run},
    {0},
};

#include "variants/common/cublas.h"

#include <string.h>

/* What cuBLAS's manual recommends for Hopper, and more than enough for earlier cards. */
enum { WORKSPACE_BYTES = 32 << 20 };

const cublas_type *cublas_type_of(gt_dtype dtype) {
    /* A real reads the first of each pair. */
    static _Alignas(16) const float single[] = {1, 0, 0, 0};
    static _Alignas(16) const double twice[] = {1, 0, 0, 0};
    static const cublas_type types[] = {
        [GT_F32] = {CUDA_R_32F, CUBLAS_COMPUTE_32F, single, single + 2},
        [GT_F64] = {CUDA_R_64F, CUBLAS_COMPUTE_64F, twice, twice + 2},
        [GT_C64] = {CUDA_C_32F, CUBLAS_COMPUTE_32F, single, single + 2},
        [GT_C128] = {CUDA_C_64F, CUBLAS_COMPUTE_64F, twice, twice + 2},
    };
    return &types[dtype];
}

gt_status cublas_status(cublasStatus_t code, const char *what, gt_error *error) {
    if (code == CUBLAS_STATUS_SUCCESS) return GT_OK;
    return GT_FAIL(error, code == CUBLAS_STATUS_ALLOC_FAILED ? GT_NO_MEMORY : GT_FAILED, "%.*s: %s",
                   (int)strcspn(what, "("), what, cublasGetStatusString(code));
}

DEFINE_RELEASE(destroy, cublas_status, cublasDestroy)

gt_status cublas_open(gt_plan *plan, cudaStream_t stream, cublasHandle_t *out, gt_error *error) {
    void *workspace = NULL;
    GT_TRY(device_alloc(plan, WORKSPACE_BYTES, &workspace, error));
    TRY_CUBLAS(cublasCreate(out), error);
    GT_TRY(gt_plan_own(plan, *out, destroy, error));
    /* In this order: setting the stream resets the workspace. */
    TRY_CUBLAS(cublasSetStream(*out, stream), error);
    TRY_CUBLAS(cublasSetWorkspace(*out, workspace, WORKSPACE_BYTES), error);
    return GT_OK;
}

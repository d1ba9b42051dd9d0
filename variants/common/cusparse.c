#include "variants/common/cusparse.h"

#include <string.h>

gt_status cusparse_status(cusparseStatus_t code, const char *what, gt_error *error) {
    if (code == CUSPARSE_STATUS_SUCCESS) return GT_OK;
    return GT_FAIL(error, code == CUSPARSE_STATUS_ALLOC_FAILED ? GT_NO_MEMORY : GT_FAILED,
                   "%.*s: %s", (int)strcspn(what, "("), what, cusparseGetErrorString(code));
}

DEFINE_RELEASE(destroy_handle, cusparse_status, cusparseDestroy)
DEFINE_RELEASE(destroy_matrix, cusparse_status, cusparseDestroySpMat)
DEFINE_RELEASE(destroy_vector, cusparse_status, cusparseDestroyDnVec)
DEFINE_RELEASE(destroy_general, cusparse_status, cusparseDestroyMatDescr)

gt_status cusparse_open(gt_plan *plan, cusparseHandle_t *out, gt_error *error) {
    TRY_CUSPARSE(cusparseCreate(out), error);
    GT_TRY(gt_plan_own(plan, *out, destroy_handle, error));
    TRY_CUSPARSE(cusparseSetStream(*out, gt_plan_stream(plan)), error);
    return GT_OK;
}

gt_status cusparse_vector(gt_plan *plan, gt_dtype dtype, int64_t n, void *values,
                          cusparseDnVecDescr_t *out, gt_error *error) {
    TRY_CUSPARSE(cusparseCreateDnVec(out, n, values, dtype == GT_F32 ? CUDA_R_32F : CUDA_R_64F),
                 error);
    return gt_plan_own(plan, *out, destroy_vector, error);
}

gt_status cusparse_matrix(gt_plan *plan, kernel_csr a, int64_t nonzeros, cusparseSpMatDescr_t *out,
                          gt_error *error) {
    TRY_CUSPARSE(cusparseCreateCsr(out, a.rows, a.rows, nonzeros, (void *)a.row_starts,
                                   (void *)a.columns, (void *)a.values, CUSPARSE_INDEX_32I,
                                   CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                                   a.type == KERNEL_F32 ? CUDA_R_32F : CUDA_R_64F),
                 error);
    return gt_plan_own(plan, *out, destroy_matrix, error);
}

gt_status cusparse_general(gt_plan *plan, cusparseMatDescr_t *out, gt_error *error) {
    TRY_CUSPARSE(cusparseCreateMatDescr(out), error);
    return gt_plan_own(plan, *out, destroy_general, error);
}

#include "variants/common/cusolver.h"

#include "variants/common/cublas.h"

#include <string.h>

gt_status cusolver_status(cusolverStatus_t code, const char *what, gt_error *error) {
    if (code == CUSOLVER_STATUS_SUCCESS) return GT_OK;
    return GT_FAIL(error, code == CUSOLVER_STATUS_ALLOC_FAILED ? GT_NO_MEMORY : GT_FAILED,
                   "%.*s: cuSOLVER's status %d", (int)strcspn(what, "("), what, (int)code);
}

DEFINE_RELEASE(destroy, cusolver_status, cusolverDnDestroy)

gt_status cusolver_open(gt_plan *plan, cusolverDnHandle_t *out, gt_error *error) {
    TRY_CUSOLVER(cusolverDnCreate(out), error);
    GT_TRY(gt_plan_own(plan, *out, destroy, error));
    TRY_CUSOLVER(cusolverDnSetStream(*out, gt_plan_stream(plan)), error);
    return GT_OK;
}

gt_status cusolver_lu_open(gt_plan *plan, gt_dtype dtype, int64_t n, void *sample, cusolver_lu *out,
                           gt_error *error) {
    *out = (cusolver_lu){.type = cublas_type_of(dtype)->data, .n = n};
    GT_TRY(cusolver_open(plan, &out->handle, error));
    TRY_CUSOLVER(cusolverDnXgetrf_bufferSize(out->handle, NULL, n, n, out->type, sample, n,
                                             out->type, &out->device_bytes, &out->host_bytes),
                 error);
    GT_TRY(device_alloc(plan, out->device_bytes, &out->device_work, error));
    GT_TRY(host_alloc(plan, out->host_bytes, &out->host_work, error));
    GT_TRY(device_alloc(plan, sizeof(int), &out->unread_info, error));
    return device_alloc(plan, (size_t)n * sizeof *out->pivots, &out->pivots, error);
}

gt_status cusolver_lu_factor(const cusolver_lu *lu, void *matrix, int *info, gt_error *error) {
    TRY_CUSOLVER(cusolverDnXgetrf(lu->handle, NULL, lu->n, lu->n, lu->type, matrix, lu->n,
                                  lu->pivots, lu->type, lu->device_work, lu->device_bytes,
                                  lu->host_work, lu->host_bytes, info ? info : lu->unread_info),
                 error);
    return GT_OK;
}

/* Its info reports only a bad argument, which the status does too. */
gt_status cusolver_lu_solve(const cusolver_lu *lu, const void *factors, int64_t columns,
                            void *right_sides, gt_error *error) {
    TRY_CUSOLVER(cusolverDnXgetrs(lu->handle, NULL, CUBLAS_OP_N, lu->n, columns, lu->type, factors,
                                  lu->n, lu->pivots, lu->type, right_sides, lu->n, lu->unread_info),
                 error);
    return GT_OK;
}

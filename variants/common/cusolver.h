/* cuSOLVER's dense handle, and LU of one column-major matrix at a time. */
#pragma once

#include "variants/common/variant.h"

#include <cusolverDn.h>

gt_status cusolver_status(cusolverStatus_t code, const char *what, gt_error *error);
#define TRY_CUSOLVER(call, error) GT_TRY(cusolver_status((call), #call, (error)))

gt_status cusolver_open(gt_plan *plan, cusolverDnHandle_t *out, gt_error *error);

typedef struct cusolver_lu {
    cusolverDnHandle_t handle;
    cudaDataType type;
    int64_t n, *pivots;
    int *unread_info;
    void *device_work, *host_work;
    size_t device_bytes, host_bytes;
} cusolver_lu;

/* `sample` is any matrix of that size on the device; it is not read. */
gt_status cusolver_lu_open(gt_plan *plan, gt_dtype dtype, int64_t n, void *sample, cusolver_lu *out,
                           gt_error *error);

/* `info` is on the device, and may be NULL. */
gt_status cusolver_lu_factor(const cusolver_lu *lu, void *matrix, int *info, gt_error *error);
gt_status cusolver_lu_solve(const cusolver_lu *lu, const void *factors, int64_t columns,
                            void *right_sides, gt_error *error);

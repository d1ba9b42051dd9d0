/* cuSPARSE handles and descriptors that a plan owns. */
#pragma once

#include "kernels/launch.h"
#include "variants/common/variant.h"

#include <cusparse.h>

gt_status cusparse_status(cusparseStatus_t code, const char *what, gt_error *error);
#define TRY_CUSPARSE(call, error) GT_TRY(cusparse_status((call), #call, (error)))

gt_status cusparse_open(gt_plan *plan, cusparseHandle_t *out, gt_error *error);
gt_status cusparse_vector(gt_plan *plan, gt_dtype dtype, int64_t n, void *values,
                          cusparseDnVecDescr_t *out, gt_error *error);
gt_status cusparse_matrix(gt_plan *plan, kernel_csr a, int64_t nonzeros, cusparseSpMatDescr_t *out,
                          gt_error *error);

/* For the older calls: a general matrix with indices from zero. */
gt_status cusparse_general(gt_plan *plan, cusparseMatDescr_t *out, gt_error *error);

/* What the cuSPARSE variants share: SpMV for one vector and SpMM for several, in any format. */
#pragma once

#include "variants/common/cusparse.h"

#define VENDOR_INDICES CUSPARSE_INDEX_32I
#define VENDOR_BASE CUSPARSE_INDEX_BASE_ZERO

/* x or y. `copy` stands in for it where cuSPARSE cannot have the caller's own: in prepare, where
 * that is not aligned to 16 bytes, and where the format pads the matrix. */
typedef struct vendor_dense {
    cusparseDnVecDescr_t vector;
    cusparseDnMatDescr_t matrix;
    void *copy;
    size_t bytes; /* of the caller's */
    bool is_padded;
} vendor_dense;

typedef struct vendor_product {
    cusparseHandle_t handle;
    cudaDataType type;
    const void *one, *zero;
    int vectors;
    cusparseSpMVAlg_t spmv;
    cusparseSpMMAlg_t spmm;
    cusparseSpMatDescr_t matrix; /* NULL where it has no entries */
    vendor_dense x, y;
    void *spare, *workspace; /* made in create, to spare prepare an allocation; and that in use */
    size_t spare_bytes;
} vendor_product;

/* Declines where cuSPARSE says that it does not support the call. */
gt_status vendor_status(cusparseStatus_t code, const char *what, gt_error *error);
#define TRY_VENDOR(call, error) GT_TRY(vendor_status((call), #call, (error)))

/* The format pads the matrix's rows and columns to multiples of `block`. The caller then sets the
 * algorithms. */
gt_status vendor_create(gt_plan *plan, const gt_operand *operands, int block, vendor_product *out,
                        gt_error *error);

/* For prepare. Sets `workspace` to at least this much. */
gt_status vendor_reserve(gt_plan *plan, vendor_product *product, size_t bytes, gt_error *error);

/* For prepare. The plan takes over `matrix`. */
gt_status vendor_prepare(gt_plan *plan, vendor_product *product, cusparseSpMatDescr_t matrix,
                         bool preprocess, gt_error *error);

/* Has `multiply` work on x and y, or on their copies. vendor_multiply is the usual one. */
typedef gt_status vendor_call(gt_plan *plan, const void *x, void *y, gt_error *error);
gt_status vendor_run_with(gt_plan *plan, const gt_operand *operands, vendor_call *multiply,
                          gt_error *error);

/* These and vendor_run_with need a plan whose state starts with its vendor_product. */
vendor_call vendor_multiply;
gt_step vendor_run;

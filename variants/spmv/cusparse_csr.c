/* cuSPARSE on CSR as it is: the safe default. */
#include "variants/spmv/spmv.h"
#include "variants/spmv/vendor.h"

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    vendor_product *product = gt_plan_state(plan);
    const bool is_first = param_int(plan, "algorithm") == 1;
    if (is_first && vectors_in(&operands[SPMV_X]) > 1)
        return GT_FAIL(error, GT_DECLINED, "for several vectors, cusparse-spmm has this algorithm");
    GT_TRY(vendor_create(plan, operands, 1, product, error));
    product->spmv = is_first ? CUSPARSE_SPMV_CSR_ALG1 : CUSPARSE_SPMV_CSR_ALG2;
    product->spmm = CUSPARSE_SPMM_CSR_ALG2;
    return GT_OK;
}

static gt_status create_spmm(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    vendor_product *product = gt_plan_state(plan);
    if (vectors_in(&operands[SPMV_X]) == 1)
        return GT_FAIL(error, GT_DECLINED, "it is for several vectors");
    GT_TRY(vendor_create(plan, operands, 1, product, error));
    product->spmm =
        param_int(plan, "algorithm") == 1 ? CUSPARSE_SPMM_CSR_ALG1 : CUSPARSE_SPMM_CSR_ALG3;
    return GT_OK;
}

static gt_status prepare(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    vendor_product *product = gt_plan_state(plan);
    const gt_operand *a = &operands[SPMV_A];
    cusparseSpMatDescr_t matrix = NULL;
    if (a->nonzeros == 0) return GT_OK;
    TRY_VENDOR(cusparseCreateCsr(&matrix, a->shape[0], a->shape[1], a->nonzeros,
                                 a->data[GT_ROW_STARTS], a->data[GT_COLUMNS], a->data[GT_VALUES],
                                 VENDOR_INDICES, VENDOR_INDICES, VENDOR_BASE, product->type),
               error);
    return vendor_prepare(plan, product, matrix, !param_is(plan, "preprocess", "no"), error);
}

const gt_variant spmv_cusparse_csr = {
    BUILT_IN_VARIANT,
    .name = "cusparse-csr",
    .description = "cuSPARSE's SpMV or SpMM, on CSR",
    .kind = GT_VENDOR,
    .flags = GT_CAPTURABLE,
    .params = PARAMS(
        {"algorithm", "cuSPARSE's number for it", NAMES("1", "2")},
        {"preprocess", "whether prepare lets cuSPARSE inspect the matrix", NAMES("yes", "no")}),
    .state_size = sizeof(vendor_product),
    .create = create,
    .prepare = prepare,
    .run = vendor_run,
};

/* These let a NaN in x reach rows that have no entry in its column, so no table names them. */
const gt_variant spmv_cusparse_spmm = {
    BUILT_IN_VARIANT,
    .name = "cusparse-spmm",
    .description = "cuSPARSE's other algorithms for SpMM on CSR",
    .kind = GT_VENDOR,
    .flags = GT_CAPTURABLE | GT_HEURISTIC,
    .params = PARAMS({"algorithm", "cuSPARSE's number for it", NAMES("1", "3")}),
    .state_size = sizeof(vendor_product),
    .create = create_spmm,
    .prepare = prepare,
    .run = vendor_run,
};

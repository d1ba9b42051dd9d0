/* cuSPARSE on coordinates. Prepare writes out each entry's row. */
#include "variants/spmv/spmv.h"
#include "variants/spmv/vendor.h"

typedef struct state {
    vendor_product product;
    int32_t *rows;
} state;

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    static const cusparseSpMMAlg_t FOR_SEVERAL[] = {CUSPARSE_SPMM_COO_ALG1, CUSPARSE_SPMM_COO_ALG2,
                                                    CUSPARSE_SPMM_COO_ALG3, CUSPARSE_SPMM_COO_ALG4};
    state *s = gt_plan_state(plan);
    const int number = param_int(plan, "algorithm");
    if (vectors_in(&operands[SPMV_X]) == 1 && number > 2)
        return GT_FAIL(error, GT_DECLINED, "this algorithm is for several vectors");
    GT_TRY(vendor_create(plan, operands, 1, &s->product, error));
    s->product.spmv = number == 1 ? CUSPARSE_SPMV_COO_ALG1 : CUSPARSE_SPMV_COO_ALG2;
    s->product.spmm = FOR_SEVERAL[number - 1];
    return device_alloc(plan, gt_operand_part_bytes(&operands[SPMV_A], GT_COLUMNS), &s->rows,
                        error);
}

static gt_status prepare(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    const gt_operand *a = &operands[SPMV_A];
    if (a->nonzeros == 0) return GT_OK;
    /* It faults on them. */
    if (s->product.spmm == CUSPARSE_SPMM_COO_ALG3 &&
        ((uintptr_t)a->data[GT_COLUMNS] | (uintptr_t)a->data[GT_VALUES]) % 16)
        return GT_FAIL(error, GT_DECLINED, "the matrix's arrays are not aligned to 16 bytes");
    TRY_VENDOR(cusparseXcsr2coo(s->product.handle, a->data[GT_ROW_STARTS], (int)a->nonzeros,
                                (int)a->shape[0], s->rows, VENDOR_BASE),
               error);
    cusparseSpMatDescr_t matrix = NULL;
    TRY_VENDOR(cusparseCreateCoo(&matrix, a->shape[0], a->shape[1], a->nonzeros, s->rows,
                                 a->data[GT_COLUMNS], a->data[GT_VALUES], VENDOR_INDICES,
                                 VENDOR_BASE, s->product.type),
               error);
    return vendor_prepare(plan, &s->product, matrix, true, error);
}

const gt_variant spmv_cusparse_coo = {
    BUILT_IN_VARIANT,
    .name = "cusparse-coo",
    .description = "cuSPARSE's SpMV or SpMM, on coordinates",
    .kind = GT_VENDOR,
    .flags = GT_CAPTURABLE,
    .params = PARAMS({"algorithm", "cuSPARSE's number for it", NAMES("1", "2", "3", "4")}),
    .state_size = sizeof(state),
    .create = create,
    .prepare = prepare,
    .run = vendor_run,
};

/* cuSPARSE on sliced ELLPACK, which it has no call to make: our kernels convert in prepare. */
#include "variants/spmv/slices.h"
#include "variants/spmv/spmv.h"
#include "variants/spmv/vendor.h"

typedef struct state {
    vendor_product product;
    slice_storage storage;
} state;

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    if (vectors_in(&operands[SPMV_X]) > 1)
        return GT_FAIL(error, GT_DECLINED, "cuSPARSE's sliced ELLPACK takes one vector");
    GT_TRY(vendor_create(plan, operands, 1, &s->product, error));
    s->product.spmv = CUSPARSE_SPMV_SELL_ALG1;
    const sliced_matrix format = {.height = param_int(plan, "slice"), .lanes = 1, .index_bits = 32};
    return slices_create(plan, &operands[SPMV_A], format, &s->storage, error);
}

static gt_status prepare(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    const gt_operand *a = &operands[SPMV_A];
    const sliced_matrix *m = &s->storage.matrix;
    cusparseSpMatDescr_t matrix = NULL;
    if (a->nonzeros == 0) return GT_OK;
    GT_TRY(slices_prepare(plan, a, false, &s->storage, error));
    TRY_VENDOR(cusparseCreateSlicedEll(&matrix, a->shape[0], a->shape[1], a->nonzeros,
                                       s->storage.stored, m->height, m->starts, m->columns,
                                       m->values, VENDOR_INDICES, VENDOR_INDICES, VENDOR_BASE,
                                       s->product.type),
               error);
    return vendor_prepare(plan, &s->product, matrix, true, error);
}

const gt_variant spmv_cusparse_sell = {
    BUILT_IN_VARIANT,
    .name = "cusparse-sell",
    .description = "cuSPARSE's SpMV, on sliced ELLPACK",
    .kind = GT_VENDOR,
    .flags = GT_CAPTURABLE,
    .params =
        PARAMS({"slice", "rows in a slice", NAMES("32", "2", "4", "8", "16", "64", "128", "256")}),
    .state_size = sizeof(state),
    .create = create,
    .prepare = prepare,
    .run = vendor_run,
};

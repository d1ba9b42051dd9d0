/* cuSPARSE on small dense blocks, for matrices with several unknowns at each node. A block's zeros
 * are multiplied too, so an infinity or a NaN in x reaches rows that have no entry in its column.
 * That makes it a heuristic, which no table names. */

/* Some toolkits mark bsrmv and the conversion as deprecated, and CUDA 13.0 does not. */
#define DISABLE_CUSPARSE_DEPRECATED
#include "variants/spmv/spmv.h"
#include "variants/spmv/vendor.h"

#include <math.h>

#define HAS_GENERIC_BSR (CUSPARSE_VERSION >= 12603)

/* Calls cusparseSname or cusparseDname. */
#define TYPED(s, name, ...)                                                                        \
    vendor_status((s)->product.type == CUDA_R_32F ? cusparseS##name(__VA_ARGS__)                   \
                                                  : cusparseD##name(__VA_ARGS__),                  \
                  "cusparse " #name, error)

enum { MOST_FILL = 3 };

typedef struct state {
    vendor_product product;
    cusparseMatDescr_t general;
    cusparseDirection_t direction;
    bool is_generic;
    int side, rows, columns, blocks, room; /* all but the side count blocks */
    int32_t *starts, *indices;
    void *values;
} state;

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    const gt_operand *a = &operands[SPMV_A];
    s->is_generic = param_is(plan, "call", "generic");
    if (s->is_generic && !HAS_GENERIC_BSR)
        return GT_FAIL(error, GT_DECLINED, "the generic calls on blocks need cuSPARSE 12.6.3");
    if (!s->is_generic && vectors_in(&operands[SPMV_X]) > 1)
        return GT_FAIL(error, GT_DECLINED, "bsrmv takes one vector");
    s->direction =
        param_is(plan, "order", "row") ? CUSPARSE_DIRECTION_ROW : CUSPARSE_DIRECTION_COLUMN;
    if (vectors_in(&operands[SPMV_X]) > 1 && s->direction != CUSPARSE_DIRECTION_ROW)
        return GT_FAIL(error, GT_DECLINED, "SpMM takes only blocks that are stored by rows");
    s->side = param_int(plan, "block");
    s->rows = (int)((a->shape[0] + s->side - 1) / s->side);
    s->columns = (int)((a->shape[1] + s->side - 1) / s->side);
    const int area = s->side * s->side;
    s->room = (int)fmin(MOST_FILL * (double)a->nonzeros + 4096, INT32_MAX) / area;

    GT_TRY(vendor_create(plan, operands, s->side, &s->product, error));
    GT_TRY(cusparse_general(plan, &s->general, error));
    GT_TRY(device_alloc(plan, ((size_t)s->rows + 1) * sizeof *s->starts, &s->starts, error));
    GT_TRY(device_alloc(plan, (size_t)s->room * sizeof *s->indices, &s->indices, error));
    return device_alloc(plan, (size_t)s->room * (size_t)area * gt_dtype_size(a->dtype), &s->values,
                        error);
}

static gt_status convert(gt_plan *plan, state *s, const gt_operand *a, gt_error *error) {
    const int m = (int)a->shape[0], n = (int)a->shape[1];
    const int32_t *starts = a->data[GT_ROW_STARTS], *columns = a->data[GT_COLUMNS];
    cusparseHandle_t handle = s->product.handle;
    int bytes = 0;
    GT_TRY(TYPED(s, csr2gebsr_bufferSize, handle, s->direction, m, n, s->general,
                 a->data[GT_VALUES], starts, columns, s->side, s->side, &bytes));
    GT_TRY(vendor_reserve(plan, &s->product, (size_t)bytes, error));
    TRY_VENDOR(cusparseXcsr2gebsrNnz(handle, s->direction, m, n, s->general, starts, columns,
                                     s->general, s->starts, s->side, s->side, &s->blocks,
                                     s->product.workspace),
               error);
    if (s->blocks > s->room) return GT_FAIL(error, GT_DECLINED, "the blocks would be mostly zeros");
    return TYPED(s, csr2gebsr, handle, s->direction, m, n, s->general, a->data[GT_VALUES], starts,
                 columns, s->general, s->values, s->starts, s->indices, s->side, s->side,
                 s->product.workspace);
}

static gt_status prepare(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    if (operands[SPMV_A].nonzeros == 0) return GT_OK;
    GT_TRY(convert(plan, s, &operands[SPMV_A], error));
#if HAS_GENERIC_BSR
    if (!s->is_generic) return GT_OK;
    cusparseSpMatDescr_t matrix = NULL;
    s->product.spmv = CUSPARSE_SPMV_BSR_ALG1;
    s->product.spmm = CUSPARSE_SPMM_BSR_ALG1;
    TRY_VENDOR(cusparseCreateBsr(&matrix, s->rows, s->columns, s->blocks, s->side, s->side,
                                 s->starts, s->indices, s->values, VENDOR_INDICES, VENDOR_INDICES,
                                 VENDOR_BASE, s->product.type,
                                 s->direction == CUSPARSE_DIRECTION_ROW ? CUSPARSE_ORDER_ROW
                                                                        : CUSPARSE_ORDER_COL),
               error);
    GT_TRY(vendor_prepare(plan, &s->product, matrix, true, error));
#endif
    return GT_OK;
}

static gt_status multiply(gt_plan *plan, const void *x, void *y, gt_error *error) {
    const state *s = gt_plan_state(plan);
    if (s->is_generic) return vendor_multiply(plan, x, y, error);
    return TYPED(s, bsrmv, s->product.handle, s->direction, CUSPARSE_OPERATION_NON_TRANSPOSE,
                 s->rows, s->columns, s->blocks, s->product.one, s->general, s->values, s->starts,
                 s->indices, s->side, x, s->product.zero, y);
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return vendor_run_with(plan, operands, multiply, error);
}

const gt_variant spmv_cusparse_bsr = {
    BUILT_IN_VARIANT,
    .name = "cusparse-bsr",
    .description = "cuSPARSE on small dense blocks",
    .kind = GT_VENDOR,
    .flags = GT_CAPTURABLE | GT_HEURISTIC,
    .params = PARAMS({"block", "rows and columns in a block", NAMES("2", "3", "4", "6")},
                     {"order", "of the entries in a block", NAMES("row", "column")},
                     {"call", "the older bsrmv, or SpMV or SpMM", NAMES("bsrmv", "generic")}),
    .state_size = sizeof(state),
    .create = create,
    .prepare = prepare,
    .run = run,
};

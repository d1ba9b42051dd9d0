/* The safe default: one real GEMM on the packed operands, which is a quarter of the arithmetic of
 * the complex products and never forms Q w. It still writes the table, and reads it for the maxima.
 */
#include "variants/quadform/library.h"

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    library *l = gt_plan_state(plan);
    const forms f = forms_of(operands);
    const size_t size = gt_dtype_size(real_dtype(operands->dtype)),
                 row_bytes = (size_t)packed_length(&f) * size;
    GT_TRY(library_create(plan, operands, error));
    GT_TRY(device_alloc(plan, (size_t)f.matrices * row_bytes, &l->packed_q, error));
    GT_TRY(device_alloc(plan, (size_t)f.vectors * size, &l->undo, error));
    return device_alloc(plan, (size_t)f.vectors * row_bytes, &l->packed_w, error);
}

static gt_status prepare(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const library *l = gt_plan_state(plan);
    GT_TRY_CUDA(pack_matrices_launch(forms_of(operands), l->packed_q, gt_plan_stream(plan)), error);
    return GT_OK;
}

static gt_status step(const library *l, const forms *f, table_rows rows, gt_error *error) {
    const cublas_type *type = cublas_type_of(real_dtype(l->dtype));
    const int length = packed_length(f), matrices = (int)f->matrices;
    const void *w = (const char *)l->packed_w +
                    (size_t)(rows.first * length) * gt_dtype_size(real_dtype(l->dtype));
    TRY_CUBLAS(cublasGemmEx(l->blas, CUBLAS_OP_T, CUBLAS_OP_N, matrices, (int)rows.count, length,
                            type->one, l->packed_q, type->data, length, w, type->data, length,
                            type->zero, rows.at, type->data, matrices, type->compute,
                            CUBLAS_GEMM_DEFAULT),
               error);
    return GT_OK;
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const library *l = gt_plan_state(plan);
    GT_TRY_CUDA(pack_vectors_launch(forms_of(operands), l->packed_w, l->undo, gt_plan_stream(plan)),
                error);
    return library_run(plan, operands, error);
}

const gt_variant quadform_cublas_packed = {
    BUILT_IN_VARIANT,
    .name = "cublas-packed",
    .description = "one real GEMM on packed operands, then a maximum",
    .kind = GT_VENDOR,
    .params = PARAMS({"block", "MiB of the table at a time", NAMES("512", "4096")}),
    .flags = GT_CAPTURABLE,
    .state_size = sizeof(library),
    .create = create,
    .prepare = prepare,
    .run = run,
    CONTEXT(library_style, .step = step, .is_packed = true),
};
